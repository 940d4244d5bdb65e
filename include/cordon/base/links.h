#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "cordon/base/file.h"

namespace cordon {

inline constexpr int kMaxLinksOnAPath = 40;  // the kernel's MAXSYMLINKS

struct Arrival {
  std::string path;
  // There were too many links, and the later ones were taken for plain names.
  bool looped = false;
};

// Walks an absolute path as the kernel does, but on through names that do not exist. `link_at` is
// given each name on the way as a real path, and returns where it leads, or nothing to take it as
// it is. So unlike realpath, this shows the links in the middle of a chain.
template <typename LinkAt>
Arrival FollowLinks(std::string_view absolute, const LinkAt& link_at) {
  Arrival arrival;
  std::string& walked = arrival.path;
  std::string spliced;
  int links = 0;
  for (std::string_view rest = absolute; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find('/'));
    rest.remove_prefix(std::min(name.size() + 1, rest.size()));
    if (name == ".." && !walked.empty()) walked.resize(walked.rfind('/'));
    if (name.empty() || name == "." || name == "..") continue;
    const std::size_t parent = walked.size();
    const auto destination = link_at(walked.append("/").append(name));
    if (destination.empty()) continue;
    arrival.looped = ++links > kMaxLinksOnAPath;
    if (arrival.looped) continue;
    walked.resize(destination.starts_with('/') ? 0 : parent);
    rest = spliced = std::string(destination).append("/").append(rest);
  }
  if (walked.empty()) walked = "/";
  return arrival;
}

// Empty for what is not a link.
inline std::string DestinationOf(const Path& link) {
  std::error_code no_link;
  return std::filesystem::read_symlink(link, no_link);
}

// Absolute, and with no link in it. It must exist.
inline Result<Path> Canonical(const Path& path) {
  std::error_code error;
  Path resolved = std::filesystem::canonical(path, error);
  if (error) return FailCode(error.value(), fmt::format("cannot find {}", path));
  return resolved;
}

}  // namespace cordon
