#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "cordon/base/file.h"

namespace cordon {

enum class FileType { kRegular, kDirectory, kLink, kOther };

struct DirectoryEntry {
  std::string name;
  FileType type = FileType::kOther;
};

// At most `limit` entries of an open directory, in no order and without "." and "..".
Result<std::vector<DirectoryEntry>> ListDirectory(int fd, std::size_t limit = SIZE_MAX);

// The entries that could be read, in no order. A range-for over a directory_iterator would throw
// when reading fails part of the way.
std::vector<Path> PathsIn(const Path& directory, std::error_code& error);
std::vector<Path> PathsIn(const Path& directory);

// Removes a tree of any depth and with any permissions.
Status RemoveTree(const Path& path);

// A private directory, which goes with this object.
class ScratchDirectory {
 public:
  // Its name starts with `prefix`.
  static Result<ScratchDirectory> In(const Path& parent, std::string_view prefix);

  ScratchDirectory(ScratchDirectory&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~ScratchDirectory();

  const Path& path() const { return path_; }

 private:
  explicit ScratchDirectory(Path path) : path_(std::move(path)) {}

  Path path_;
};

}  // namespace cordon
