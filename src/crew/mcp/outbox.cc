#include "mcp/outbox.h"

#include <climits>

#include "cordon/base/file.h"

namespace cordon::crew {

void Outbox::Add(std::string_view bytes) {
  constexpr std::size_t kMaxBacklog = std::size_t{64} << 20;
  broken_ |= bytes_.size() - sent_ > kMaxBacklog;
  if (!broken_) bytes_ += bytes;
  Flush();
}

void Outbox::Flush(std::chrono::milliseconds patience) {
  pollfd room = Awaited();
  while (!broken_ && sent_ < bytes_.size() &&
         ::poll(&room, 1, static_cast<int>(patience.count())) > 0) {
    // A pipe that has room has this much.
    const std::string_view piece = std::string_view(bytes_).substr(sent_, PIPE_BUF);
    broken_ = !WriteAll(stream_, piece);
    sent_ += piece.size();
  }
  if (sent_ < bytes_.size() / 2) return;
  bytes_.erase(0, sent_);
  sent_ = 0;
}

}  // namespace cordon::crew
