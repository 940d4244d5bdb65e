#include "gateway/reply.h"

#include "gateway/json_text.h"

namespace cordon::net {

bool Reply::Grow(std::size_t size) {
  size_ += size;
  return !abridged();
}

void Reply::Append(Node& text, std::string_view more) {
  if (!text.is_string()) text.emplace_string();
  if (Grow(more.size())) text.get_string().append(more);
}

bool Reply::HasRoomFor(const Node& content) {
  return Grow(Footprint(Serialize(content)) / 2);
}

Node* Reply::Slot(boost::json::array& list, std::uint64_t index) {
  if (index == list.size() && Grow(256)) list.emplace_back(boost::json::object());
  return list.if_contains(index);
}

}  // namespace cordon::net
