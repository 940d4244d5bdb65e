#include "append_file.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

namespace cordon::journal {
namespace {

std::uint64_t FileSizeLimit() {
  rlimit limit{};
  return ::getrlimit(RLIMIT_FSIZE, &limit) == 0 ? limit.rlim_cur : RLIM_INFINITY;
}

}  // namespace

AppendFile::AppendFile(Path path, Fd fd, std::uint64_t size)
    : path_(std::move(path)), fd_(std::move(fd)), size_(size), size_limit_(FileSizeLimit()) {}

AppendFile::~AppendFile() {
  if (!complete_) return;
  // Failing to give back the spare blocks only wastes them.
  [[maybe_unused]] const int trimmed = ::ftruncate(fd_.get(), static_cast<off_t>(size_));
}

Failure AppendFile::Unwritable(int code) const {
  return FailCode(code, fmt::format("cannot write {}", path_));
}

Status AppendFile::Reserve(std::uint64_t end) {
  constexpr std::uint64_t kStep = std::uint64_t{32} << 10;
  if (end <= reserved_) return {};
  if (end > size_limit_) return Unwritable(EFBIG);
  end = std::min((end + kStep - 1) / kStep * kStep, size_limit_);
  const auto result = TEMP_FAILURE_RETRY(::fallocate(
      fd_.get(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(size_), static_cast<off_t>(end - size_)));
  // Where space cannot be reserved, a full disk shows when it is written to.
  if (result != 0 && errno != EOPNOTSUPP) return Unwritable(errno);
  reserved_ = end;
  return {};
}

Status AppendFile::Write(std::string_view piece) {
  if (broken_ != 0) return Unwritable(broken_);
  // Writing past this limit would raise SIGXFSZ.
  if (size_ + piece.size() > size_limit_) return Unwritable(EFBIG);
  if (const Status written = WriteAll(fd_.get(), piece); !written) {
    if (!Truncate(size_)) broken_ = written.error().code;
    return Unwritable(written.error().code);
  }
  size_ += piece.size();
  return {};
}

Status AppendFile::Append(std::string_view piece) {
  CORDON_TRY(Reserve(size_ + piece.size() + kLastPieceRoom));
  return Write(piece);
}

Status AppendFile::AppendLast(std::string_view piece) {
  CORDON_TRY(Write(piece));
  complete_ = true;
  return {};
}

Status AppendFile::Truncate(std::uint64_t size) {
  if (::ftruncate(fd_.get(), static_cast<off_t>(size)) != 0) return Unwritable(errno);
  size_ = size;
  // Truncation frees the reserved blocks too. Take them back before anyone else does.
  reserved_ = 0;
  [[maybe_unused]] const int retaken =
      size + kLastPieceRoom > size_limit_
          ? 0
          : ::fallocate(fd_.get(), FALLOC_FL_KEEP_SIZE, static_cast<off_t>(size), kLastPieceRoom);
  return {};
}

// On ext4, XFS and Btrfs, syncing a new file also makes its names durable, so no directory is
// synced. The kernel reports a lost write only once, so the failure is remembered.
Status AppendFile::Sync() {
  if (::fdatasync(fd_.get()) != 0) broken_ = errno;
  if (broken_ != 0) return Unwritable(broken_);
  return {};
}

}  // namespace cordon::journal
