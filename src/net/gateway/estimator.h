#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "gateway/budget.h"
#include "gateway/format.h"
#include "gateway/json_text.h"

namespace cordon::net {

// A conversation as far as one of its items.
struct Prefix {
  std::string digest;
  std::int64_t tokens = 0;  // what its size allows for
};

// A request mostly repeats the one before, so only what differs from that one is digested.
class PrefixLister {
 public:
  // `text` is the draft's body, and `items` says where its conversation lies in that.
  std::vector<Prefix> List(const Draft& draft, std::string_view text, const ItemPlaces& items);

 private:
  std::string settings_;
  std::vector<std::string> items_;
  std::vector<Prefix> prefixes_;  // one for each of the items
};

// Bounds a request's tokens, with no tokeniser. A token is at least one byte, which is true but
// about four times too much; so a prefix that the provider has counted once is not guessed again.
class Estimator {
 public:
  // Whether this run was given the reply, which a request may then continue.
  bool Knows(const std::string& reply_id) const { return conversations_.contains(reply_id); }

  std::uint64_t Prompt(const Needs& needs, std::size_t size,
                       std::span<const Prefix> prefixes) const;

  void Learn(const Needs& needs, std::span<const Prefix> prefixes, const Digest& reply);

 private:
  std::unordered_map<std::string, std::uint64_t> conversations_;  // tokens, by reply id
  // By a prefix's digest: the fewest tokens of a prompt that held it.
  std::unordered_map<std::string, std::uint64_t> prefixes_;
};

// The dearest way in which `prompt` tokens, and the request's output, can be billed.
Demand WorstCase(const Needs& needs, const Tariff& tariff, std::uint64_t prompt);

}  // namespace cordon::net
