#include "tail.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "cordon/journal/reader.h"

namespace cordon::journal {
namespace {

// The offset after the last newline before `end`, or 0.
Result<std::uint64_t> StartOfLine(int fd, std::uint64_t end) {
  char block[8 * 1024];
  while (end > 0) {
    const std::size_t size = std::min<std::uint64_t>(end, sizeof block);
    end -= size;
    const std::size_t count = CORDON_TRY(ReadAt(fd, {block, size}, end));
    if (const void* newline = ::memrchr(block, '\n', count)) {
      return end + (static_cast<const char*>(newline) - block) + 1;
    }
  }
  return 0;
}

}  // namespace

Result<std::size_t> ReadAt(int fd, std::span<char> buffer, std::uint64_t offset) {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const std::span<char> rest = buffer.subspan(filled);
    const ssize_t count =
        ::pread(fd, rest.data(), rest.size(), static_cast<off_t>(offset + filled));
    if (count == 0) break;
    if (count > 0) {
      filled += count;
    } else if (errno != EINTR) {
      return FailErrno("cannot read the journal");
    }
  }
  return filled;
}

Result<Tail> ReadTail(int fd) {
  struct stat status{};
  if (::fstat(fd, &status) != 0) return FailErrno("cannot examine the journal");
  Tail tail{.end = CORDON_TRY(StartOfLine(fd, status.st_size))};
  tail.torn = status.st_size - tail.end;
  if (tail.end == 0) return tail;

  const std::uint64_t start = CORDON_TRY(StartOfLine(fd, tail.end - 1));
  const std::uint64_t size = tail.end - 1 - start;
  if (size > kMaxLineSize) return Fail("the journal's last line is longer than any record");
  tail.last_line.resize(size);
  CORDON_TRY(ReadAt(fd, tail.last_line, start));
  return tail;
}

}  // namespace cordon::journal
