#include "gateway/event_stream.h"

#include "cordon/base/text.h"

namespace cordon::net {

void EventSplitter::Add(std::string_view bytes) {
  buffer_.erase(0, event_start_).append(bytes);
  line_start_ -= event_start_;
  searched_ -= event_start_;
  event_start_ = 0;
}

std::optional<std::string_view> EventSplitter::Next() {
  const std::string_view text = buffer_;
  for (auto end = text.find('\n', searched_); end != std::string_view::npos;
       end = text.find('\n', searched_)) {
    const std::string_view line = text.substr(line_start_, end - line_start_);
    line_start_ = searched_ = end + 1;
    if (!line.empty() && line != "\r") continue;
    const std::string_view event = text.substr(event_start_, line_start_ - event_start_);
    event_start_ = line_start_;
    return event;
  }
  searched_ = text.size();
  return std::nullopt;
}

std::string EventData(std::string_view event) {
  std::string data;
  for (const std::string_view line : Split(event, '\n')) {
    if (!line.starts_with("data:")) continue;
    if (!data.empty()) data += '\n';
    data += Trim(line.substr(5));
  }
  return data;
}

}  // namespace cordon::net
