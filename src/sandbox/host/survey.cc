#include "host/survey.h"

#include <dirent.h>
#include <fnmatch.h>

#include <algorithm>
#include <memory>

#include "cordon/base/text.h"

namespace cordon::sandbox::host {
namespace {

constexpr std::size_t kMaxLinks = 40;  // the kernel's MAXSYMLINKS

bool IsWildcard(char c) {
  return c == '*' || c == '?' || c == '[';
}

}  // namespace

const Resolver::Node& Resolver::Inspect(const std::string& path) {
  const auto [known, added] = nodes_.try_emplace(path);
  struct stat info{};
  if (added && ::lstat(path.c_str(), &info) == 0) {
    known->second.mode = info.st_mode;
    std::error_code gone;
    if (S_ISLNK(info.st_mode))
      known->second.destination = std::filesystem::read_symlink(path, gone);
  }
  return known->second;
}

Resolved Resolver::Resolve(const Path& absolute) {
  std::vector<std::string_view> pending;
  const auto push = [&](std::string_view path) {
    const std::vector<std::string_view> names = Split(path, '/');
    pending.insert(pending.end(), names.rbegin(), names.rend());
  };
  push(absolute.native());

  Resolved resolved;
  std::string walked;
  bool missing = false;
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    if (name.empty() || name == ".") continue;
    if (name == "..") {
      if (!walked.empty()) walked.resize(walked.rfind('/'));
      missing = false;
      continue;
    }
    const std::size_t parent = walked.size();
    walked.append("/").append(name);
    if (missing) continue;
    const Node& node = Inspect(walked);
    missing = node.mode == 0;
    if (node.destination.empty()) continue;
    if (resolved.links.size() == kMaxLinks) return {.path = walked};
    resolved.links.push_back({walked, node.destination});
    walked.resize(node.destination.starts_with('/') ? 0 : parent);
    push(node.destination);
  }
  if (walked.empty()) walked = "/";
  if (!missing) resolved.mode = Inspect(walked).mode;
  resolved.path = std::move(walked);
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
