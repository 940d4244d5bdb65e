#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "gateway/budget.h"
#include "gateway/format.h"

namespace cordon::net {

// Bounds what a request can cost, with no tokeniser. A token is at least one byte, which is true
// but about four times too much; so what the provider has counted once stands for itself after.
class Estimator {
 public:
  // Whether this run was given the reply, which a request may then continue.
  bool Knows(const std::string& reply_id) const { return conversations_.contains(reply_id); }

  // From the request's size alone.
  std::uint64_t RoughPrompt(const Draft& draft, std::size_t size) const;
  // Slower, and lower when the request extends one that was measured.
  std::uint64_t ClosePrompt(const Draft& draft, const Format& format, std::size_t size) const;

  void NoteReply(const Digest& digest);
  void NotePrompt(const Draft& draft, const Format& format, std::uint64_t tokens);

 private:
  std::unordered_map<std::string, std::uint64_t> conversations_;  // tokens, by reply id
  // By the digest of a conversation's start: the fewest tokens of a prompt that held it.
  std::unordered_map<std::string, std::uint64_t> prefixes_;
};

// The dearest way in which `prompt` tokens, and the request's output, can be billed.
Demand WorstCase(const Needs& needs, const Tariff& tariff, std::uint64_t prompt);

}  // namespace cordon::net
