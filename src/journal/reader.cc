#include "cordon/journal/reader.h"

#include <algorithm>

#include "line.h"
#include "tail.h"

namespace cordon::journal {

Result<Reader> Reader::Open(const Path& path) {
  return Reader(path, CORDON_TRY(cordon::Open(path, O_RDONLY)));
}

// No part of a line is carried over from an earlier read, because whoever resumes a journal
// replaces its torn line.
Result<std::size_t> Reader::Refill() {
  constexpr std::size_t kFirstSize = std::size_t{16} << 10;
  if (buffer_.empty()) buffer_.resize(kFirstSize);
  while (true) {
    const auto count = ReadAt(fd_.get(), buffer_, offset_);
    if (!count) return FailCode(count.error().code, fmt::format("cannot read {}", path_));
    unread_ = std::string_view(buffer_.data(), *count);
    const std::size_t end = unread_.find('\n');
    if (end != std::string_view::npos || *count < buffer_.size()) return end;
    unread_ = {};
    if (buffer_.size() > kMaxLineSize) {
      return Failure(
          Error{fmt::format("{}:{}: longer than any record", path_, line_number_ + 1), EMSGSIZE});
    }
    buffer_ = std::vector<char>(std::min(buffer_.size() * 2, kMaxLineSize + 1));
  }
}

Result<std::optional<std::string_view>> Reader::NextLine() {
  std::size_t end = unread_.find('\n');
  if (end == std::string_view::npos) end = CORDON_TRY(Refill());
  if (end == std::string_view::npos) {
    unfinished_ = unread_.size();
    return std::nullopt;
  }
  const std::string_view line = unread_.substr(0, end);
  unread_.remove_prefix(end + 1);
  offset_ += end + 1;
  ++line_number_;
  return line;
}

Result<Json> Reader::Parse(std::string_view line,
                           std::span<const std::string_view> unwanted) const {
  auto record = ParseRecord(line, unwanted);
  if (!record) return Fail("{}:{}: {}", path_, line_number_, record.error().message);
  return record;
}

Result<std::optional<Json>> Reader::NextRecord() {
  const auto line = CORDON_TRY(NextLine());
  if (!line) return std::optional<Json>();
  return std::optional<Json>(CORDON_TRY(Parse(*line)));
}

Status ForEachRecord(const Path& path, const std::function<Status(const Json&)>& visit) {
  Reader reader = CORDON_TRY(Reader::Open(path));
  while (const std::optional<Json> record = CORDON_TRY(reader.NextRecord())) {
    CORDON_TRY(visit(*record));
  }
  return {};
}

}  // namespace cordon::journal
