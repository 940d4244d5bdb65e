#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cordon/base/result.h"
#include "gateway/node.h"

// Nodes from text and back. A number is written as the one that was read.
namespace cordon::net {

// As strict as ReadJson. Of a repeated key, the last value is kept.
Result<Node> ParseNode(std::string_view text);

std::string Serialize(const Node& node);

// Where the items of one list came to lie in a text.
struct ItemPlaces {
  const Node* list = nullptr;
  std::vector<std::pair<std::size_t, std::size_t>> ranges;  // from, to
};
void AppendSerialized(std::string& text, const Node& node, ItemPlaces* places = nullptr);

}  // namespace cordon::net
