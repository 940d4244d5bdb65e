#pragma once

#include <filesystem>
#include <system_error>
#include <vector>

#include "cordon/base/file.h"

namespace cordon {

// The entries that could be read, in no order. A range-for over a directory_iterator would throw
// when reading fails part of the way.
inline std::vector<Path> PathsIn(const Path& directory, std::error_code& error) {
  std::vector<Path> paths;
  for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    paths.push_back(entry->path());
  }
  return paths;
}

inline std::vector<Path> PathsIn(const Path& directory) {
  std::error_code ignored;
  return PathsIn(directory, ignored);
}

}  // namespace cordon
