#include "gateway/transcript.h"

#include "cordon/base/sha256.h"
#include "gateway/json_text.h"

namespace cordon::net {
namespace {

// In one request. No conversation has this many.
constexpr std::size_t kMaxLinkedItems = 20'000;
// Past this, parts are forgotten, and written once more if they come again.
constexpr std::size_t kMaxRememberedParts = 200'000;

}  // namespace

Json Transcript::Add(const Node& request) {
  if (values_.size() + links_.size() > kMaxRememberedParts) {
    values_.clear();
    links_.clear();
  }
  const Part first = next_;
  std::size_t linkable = kMaxLinkedItems;
  Json parts = Json::array();
  Json fields = Json::object();
  for (const auto& member : request.as_object()) {
    const auto items = ItemsAt(member.value());
    const bool linked = !items.empty() && items.size() <= linkable;
    if (linked) linkable -= items.size();
    fields[std::string(member.key())] =
        linked ? AddList(items, parts) : AddValue(member.value(), parts);
  }
  return {{"first_part", first}, {"parts", std::move(parts)}, {"fields", std::move(fields)}};
}

Transcript::Part Transcript::AddValue(const Node& value, Json& parts) {
  std::string text = Serialize(value);
  const auto [found, added] = values_.try_emplace(Sha256Hex(text), next_);
  if (added) {
    parts.push_back(std::move(text));
    ++next_;
  }
  return found->second;
}

Transcript::Part Transcript::AddList(std::span<const Node> items, Json& parts) {
  std::optional<Part> list;
  for (const Node& value : items) {
    const Part item = AddValue(value, parts);
    const auto [found, added] = links_.try_emplace({list, item}, next_);
    if (added) {
      parts.push_back(Json::array({list ? Json(*list) : Json(), item}));
      ++next_;
    }
    list = found->second;
  }
  return *list;
}

}  // namespace cordon::net
