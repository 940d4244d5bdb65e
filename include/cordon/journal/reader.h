#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "cordon/base/file.h"
#include "cordon/base/json.h"
#include "cordon/journal/records.h"

namespace cordon::journal {

// No longer line is written or read.
inline constexpr std::size_t kMaxLineSize = std::size_t{256} << 20;

// Streams a journal's lines, in memory bounded by the longest. It does not check the chain.
class Reader {
 public:
  static Result<Reader> Open(const Path& path);

  // The next whole line without its newline, valid until the next call. Nothing at the end of the
  // file; a later call sees what has been appended since.
  Result<std::optional<std::string_view>> NextLine();
  Result<std::optional<Json>> NextRecord();

  // The number of the line last returned, which in an intact journal is its `seq`.
  Seq line_number() const { return line_number_; }
  // At the end of the file: the size of a last line that is torn, or still being written.
  std::size_t unfinished() const { return unfinished_; }

  // Parses the line last returned. An error names the file and the line. Leaving out `unwanted`
  // members saves time.
  Result<Json> Parse(std::string_view line, std::span<const std::string_view> unwanted = {}) const;

 private:
  Reader(Path path, Fd fd) : path_(std::move(path)), fd_(std::move(fd)) {}

  // Reads afresh from the start of the first line not yet returned.
  Result<std::size_t> Refill();

  Path path_;
  Fd fd_;
  std::vector<char> buffer_;
  std::string_view unread_;
  std::uint64_t offset_ = 0;  // of `unread_` in the file
  std::size_t unfinished_ = 0;
  Seq line_number_ = 0;
};

// Stops at the first error, the visitor's included. A torn last line is left out.
Status ForEachRecord(const Path& path, const std::function<Status(const Json&)>& visit);

}  // namespace cordon::journal
