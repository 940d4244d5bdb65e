#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cordon/base/result.h"
#include "gateway/node.h"

// Boost.JSON's own reader and writer go byte by byte once a string has had an escape, which made
// them most of the gateway's delay, and its reader rounds numbers. These copy a word at a time, and
// write a number back as the one that they read.
namespace cordon::net {

// Strictly RFC 8259, in UTF-8, with no unpaired surrogate. Of a repeated key, the last value is
// kept.
Result<Node> ParseNode(std::string_view text);

std::string Serialize(const Node& node);

// Where the items of one list came to lie in a text.
struct ItemPlaces {
  const Node* list = nullptr;
  std::vector<std::pair<std::size_t, std::size_t>> ranges;  // from, to
};
void AppendSerialized(std::string& text, const Node& node, ItemPlaces* places = nullptr);

}  // namespace cordon::net
