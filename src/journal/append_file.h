#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "cordon/base/file.h"

namespace cordon::journal {

// A file that grows by whole pieces, and keeps room on the disk for one last piece.
class AppendFile {
 public:
  static constexpr std::uint64_t kLastPieceRoom = std::uint64_t{8} << 10;

  // `fd` is open for appending, and `size` is the file's.
  AppendFile(Path path, Fd fd, std::uint64_t size);
  AppendFile(const AppendFile&) = delete;
  AppendFile& operator=(const AppendFile&) = delete;
  ~AppendFile();

  Status Append(std::string_view piece);
  // Uses the room that was kept, and gives back the rest on closing.
  Status AppendLast(std::string_view piece);
  Status Truncate(std::uint64_t size);
  // The one call that may run beside the others.
  Status Sync();

  std::uint64_t size() const { return size_; }

 private:
  Status Reserve(std::uint64_t end);
  Status Write(std::string_view piece);
  Failure Unwritable(int code) const;

  Path path_;
  Fd fd_;
  std::uint64_t size_;
  std::uint64_t size_limit_;
  std::uint64_t reserved_ = 0;
  bool complete_ = false;
  // The errno after which the file's content is no longer known.
  std::atomic<int> broken_ = 0;
};

}  // namespace cordon::journal
