#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace cordon::net {

// Cuts server-sent events out of a byte stream, each as soon as its last byte has come.
class EventSplitter {
 public:
  void Add(std::string_view bytes);
  // An event as it was sent, with the empty line that ends it. Valid until the next Add.
  std::optional<std::string_view> Next();

  // The bytes of an event that is not yet whole.
  std::size_t pending() const { return buffer_.size() - event_start_; }

 private:
  std::string buffer_;
  std::size_t event_start_ = 0;
  std::size_t line_start_ = 0;
  std::size_t searched_ = 0;
};

// The event's `data` lines, joined.
std::string EventData(std::string_view event);

}  // namespace cordon::net
