#include "gateway/node.h"

#include <algorithm>

namespace cordon::net {

std::size_t Footprint(std::string_view text) {
  // Every value but the outermost follows a comma or an opening bracket.
  std::size_t values = 0;
  for (const char mark : {',', '[', '{'}) {
    for (auto at = text.find(mark); at != std::string_view::npos; at = text.find(mark, at + 1)) {
      ++values;
    }
  }
  return 2 * text.size() + 96 * values;
}

const Node& At(const Node& node, Keys keys) {
  static const Node kNull;
  const Node* found = &node;
  for (const std::string_view key : keys) {
    found = found->is_object() ? found->get_object().if_contains(key) : nullptr;
    if (found == nullptr) return kNull;
  }
  return *found;
}

std::string_view TextAt(const Node& node, Keys keys) {
  const auto* text = At(node, keys).if_string();
  return text == nullptr ? std::string_view() : std::string_view(text->data(), text->size());
}

std::span<const Node> ItemsAt(const Node& node, Keys keys) {
  const auto* list = At(node, keys).if_array();
  return list == nullptr ? std::span<const Node>() : std::span(list->data(), list->size());
}

std::uint64_t CountAt(const Node& node, Keys keys) {
  const Node& count = At(node, keys);
  if (!count.is_number()) return 0;
  return static_cast<std::uint64_t>(std::clamp(count.to_number<double>(), 0.0, 1e9));
}

Node* Find(Node& node, Keys keys) {
  return At(node, keys).is_null() ? nullptr : &Ensure(node, keys);
}

Node& Ensure(Node& node, Keys keys) {
  Node* found = &node;
  for (const std::string_view key : keys) {
    found = &(found->is_object() ? found->get_object() : found->emplace_object())[key];
  }
  return *found;
}

boost::json::array& EnsureList(Node& node, Keys keys) {
  Node& list = Ensure(node, keys);
  return list.is_array() ? list.get_array() : list.emplace_array();
}

void Overlay(Node& target, const Node& source) {
  if (!source.is_object()) return;
  for (const auto& member : source.get_object()) {
    if (!member.value().is_null()) Ensure(target, {member.key()}) = member.value();
  }
}

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

}  // namespace cordon::net
