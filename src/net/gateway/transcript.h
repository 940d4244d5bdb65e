#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "cordon/base/json.h"
#include "gateway/node.h"

namespace cordon::net {

// Gives requests the form that the journal keeps. Every request repeats its conversation, so each
// piece of text is written once, and a list is written as a shorter list and one more item.
// docs/gateway.md describes the form.
class Transcript {
 public:
  Json Add(const Node& request);

 private:
  using Part = std::uint64_t;

  Part AddValue(const Node& value, Json& parts);
  Part AddList(std::span<const Node> items, Json& parts);

  Part next_ = 0;
  std::unordered_map<std::string, Part> values_;  // by digest
  std::map<std::pair<std::optional<Part>, Part>, Part> links_;
};

}  // namespace cordon::net
