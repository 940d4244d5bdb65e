#include "host/survey.h"

#include <fnmatch.h>

#include <algorithm>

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

Resolved Resolver::Resolve(std::string_view absolute) {
  Resolved resolved;
  std::string missing;  // below which there is no need to ask
  const auto is_missing = [&](std::string_view path) {
    return !missing.empty() && path.starts_with(missing) &&
           path.substr(missing.size()).starts_with('/');
  };
  Arrival arrival = FollowLinks(absolute, [&](const std::string& step) -> std::string_view {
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

std::vector<DirectoryEntry> List(const Path& directory) {
  return Open(directory, O_RDONLY | O_DIRECTORY)
      .and_then([](const Fd& open) { return ListDirectory(open.get()); })
      .value_or(std::vector<DirectoryEntry>());
}

bool MatchesAny(std::span<const std::string_view> patterns, const std::string& name) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    // Thousands of pairs are tried at every launch, and the first letter settles nearly all.
    if (pattern.empty() || (pattern[0] != name[0] && !IsWildcard(pattern[0]))) return false;
    if (std::ranges::none_of(pattern, IsWildcard)) return pattern == name;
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
      for (const DirectoryEntry& entry : List(directory)) {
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
