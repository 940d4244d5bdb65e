#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "cordon/base/result.h"

namespace cordon::journal {

// Fills `buffer`, unless the file ends first. Returns the count of bytes read.
Result<std::size_t> ReadAt(int fd, std::span<char> buffer, std::uint64_t offset);

struct Tail {
  std::string last_line;   // the last whole one, without its newline
  std::uint64_t end = 0;   // the offset after that newline; 0 when there is no whole line
  std::uint64_t torn = 0;  // the count of bytes after it
};

// Costs as much as the last line, however long the file.
Result<Tail> ReadTail(int fd);

}  // namespace cordon::journal
