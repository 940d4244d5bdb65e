#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "matcher.h"
#include "subject.h"

namespace cordon::policy {

// Finds the few rules that could match an event, so that a decision's cost hardly depends on how
// many there are. Each pattern is filed under three characters that any text it matches must hold.
class RuleIndex {
 public:
  RuleIndex() = default;
  explicit RuleIndex(std::span<const Matcher> matchers);

  // Positions in `matchers`, in order. No rule that would match is left out.
  std::vector<std::uint32_t> Candidates(const Subject& subject) const;

 private:
  bool File(std::string_view wildcard, std::uint32_t rule);
  void Mark(std::string_view text, std::vector<char>& marks) const;

  std::size_t size_ = 0;
  std::unordered_map<std::uint32_t, std::vector<std::uint32_t>> by_trigram_;
  std::vector<std::uint32_t> unfiled_;
  // These can hold for an event that lacks their text.
  std::vector<std::uint32_t> on_commands_;
  std::vector<std::uint32_t> on_paths_;
};

}  // namespace cordon::policy
