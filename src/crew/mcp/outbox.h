#pragma once

#include <poll.h>

#include <chrono>
#include <string>
#include <string_view>

namespace cordon::crew {

// What is still to be written to a stream. It never waits for a reader who has stopped reading,
// and leaves the stream's flags alone, since others may share them.
class Outbox {
 public:
  explicit Outbox(int stream) : stream_(stream) {}

  // The stream has been closed, or its reader is hopelessly far behind.
  bool broken() const { return broken_; }
  pollfd Awaited() const { return {.fd = sent_ < bytes_.size() ? stream_ : -1, .events = POLLOUT}; }

  void Add(std::string_view bytes);
  // Writes until all is gone, or the reader has taken nothing for `patience`.
  void Flush(std::chrono::milliseconds patience = {});

 private:
  int stream_;
  std::string bytes_;
  std::size_t sent_ = 0;
  bool broken_ = false;
};

}  // namespace cordon::crew
