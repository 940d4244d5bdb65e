#include "host/survey.h"

#include <dirent.h>
#include <fnmatch.h>

#include <algorithm>
#include <memory>

#include "cordon/base/links.h"

namespace cordon::sandbox::host {
namespace {

bool IsWildcard(char c) {
  return c == '*' || c == '?' || c == '[';
}

}  // namespace

const Resolver::Node& Resolver::Inspect(const std::string& path) {
  const auto [known, added] = nodes_.try_emplace(path);
  struct stat info{};
  if (added && ::lstat(path.c_str(), &info) == 0) {
    known->second.mode = info.st_mode;
    if (S_ISLNK(info.st_mode)) known->second.destination = DestinationOf(path);
  }
  return known->second;
}

Resolved Resolver::Resolve(const Path& absolute) {
  Resolved resolved;
  std::string missing;  // below which there is no need to ask
  const auto is_missing = [&](std::string_view path) {
    return !missing.empty() && path.starts_with(missing) &&
           path.substr(missing.size()).starts_with('/');
  };
  Arrival arrival =
      FollowLinks(absolute.native(), [&](const std::string& step) -> std::string_view {
        if (is_missing(step)) return {};
        const Node& node = Inspect(step);
        if (node.mode == 0) missing = step;
        if (!node.destination.empty()) resolved.links.push_back({step, node.destination});
        return node.destination;
      });
  if (arrival.looped) return {.path = arrival.path};
  if (!is_missing(arrival.path)) resolved.mode = Inspect(arrival.path).mode;
  resolved.path = std::move(arrival.path);
  return resolved;
}

std::vector<Entry> List(const Path& directory) {
  const auto close = [](DIR* open) { ::closedir(open); };
  const std::unique_ptr<DIR, decltype(close)> stream(::opendir(directory.c_str()), close);
  std::vector<Entry> entries;
  while (const dirent* found = stream ? ::readdir(stream.get()) : nullptr) {
    Entry entry{found->d_name, found->d_type};
    if (entry.name == "." || entry.name == "..") continue;
    struct stat info{};
    // Some network file systems do not report types.
    if (entry.type == DT_UNKNOWN && ::lstat((directory / entry.name).c_str(), &info) == 0) {
      entry.type = static_cast<unsigned char>(IFTODT(info.st_mode));
    }
    entries.push_back(std::move(entry));
  }
  return entries;
}

bool MatchesAny(std::span<const std::string_view> patterns, const std::string& name) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    // Thousands of pairs are tried at every launch, and the first letter settles nearly all.
    if (pattern.empty() || (pattern[0] != name[0] && !IsWildcard(pattern[0]))) return false;
    return ::fnmatch(std::string(pattern).c_str(), name.c_str(), 0) == 0;
  });
}

std::vector<Path> Expand(const Path& base, const Path& pattern) {
  std::vector<Path> found = {base};
  for (const Path& part : pattern) {
    const std::string_view text = part.native();
    if (std::ranges::none_of(text, IsWildcard)) {
      for (Path& path : found) path /= part;
      continue;
    }
    std::vector<Path> matches;
    for (const Path& directory : found) {
      for (const Entry& entry : List(directory)) {
        if (entry.name == text || MatchesAny({&text, 1}, entry.name)) {
          matches.push_back(directory / entry.name);
        }
      }
    }
    found = std::move(matches);
  }
  return found;
}

Path Tidy(const Path& path) {
  const Path normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

}  // namespace cordon::sandbox::host
