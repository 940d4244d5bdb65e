#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gateway/node.h"
#include "gateway/prices.h"

namespace cordon::net {

// A reply in its provider's unstreamed shape. A stream's events are put together in one.
class Reply {
 public:
  // Content goes in through these, which drop it once the reply has outgrown any real one.
  void Append(Node& text, std::string_view more);
  bool HasRoomFor(const Node& content);
  // The item at an index that an event gives: one that is there or the next. Otherwise null.
  Node* Slot(boost::json::array& list, std::uint64_t index);

  bool abridged() const { return size_ > kMaxSize; }

  Node document;
  bool finished = false;  // by an event that says so
  std::string error;      // from an event that says so

 private:
  static constexpr std::size_t kMaxSize = 16 << 20;

  bool Grow(std::size_t size);

  std::size_t size_ = 0;
};

// What a reply says, in no provider's words.
struct Digest {
  std::string id;
  std::string model;
  std::string stop_reason;
  bool hit_output_limit = false;
  std::optional<Usage> usage;
  std::vector<std::string> call_ids;
};

}  // namespace cordon::net
