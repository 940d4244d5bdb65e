#pragma once

#include <sys/stat.h>

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "cordon/base/directory.h"

// Reading the host's file system in as few system calls as will do.
namespace cordon::sandbox::host {

struct Link {
  Path path;
  Path destination;
};

struct Resolved {
  // With no link in it. Whatever does not exist is kept as it was written.
  Path path;
  mode_t mode = 0;
  // Those that were followed on the way.
  std::vector<Link> links;

  bool exists() const { return mode != 0; }
  bool is_directory() const { return S_ISDIR(mode); }
  bool is_file() const { return S_ISREG(mode); }
  bool is_program() const { return is_file() && (mode & (S_IXUSR | S_IXGRP | S_IXOTH)) != 0; }
};

// Asks the kernel about each name only once.
class Resolver {
 public:
  Resolved Resolve(std::string_view absolute);

 private:
  struct Node {
    mode_t mode = 0;
    std::string destination;
  };
  const Node& Inspect(const std::string& path);

  std::unordered_map<std::string, Node> nodes_;
};

// Empty if the directory cannot be read.
std::vector<DirectoryEntry> List(const Path& directory);

// Whether `name` matches one of the shell patterns.
bool MatchesAny(std::span<const std::string_view> patterns, const std::string& name);

// The paths below `base` that `pattern` may name. Only its wildcards are checked against the disk.
std::vector<Path> Expand(const Path& base, const Path& pattern);

// Lexically normal, with no trailing slash.
Path Tidy(const Path& path);

}  // namespace cordon::sandbox::host
