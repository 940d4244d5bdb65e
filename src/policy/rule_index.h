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
  using Rules = std::vector<std::uint32_t>;
  class Found;

  struct Shelf {
    void File(std::string_view wildcard, std::uint32_t rule);
    void Search(std::string_view text, Found& found) const;

    std::unordered_map<std::uint32_t, Rules> by_trigram;
    Rules unfiled;
  };

  void FileGlob(std::string_view glob, std::uint32_t rule);

  std::size_t size_ = 0;
  Shelf texts_;
  // The names of the directories that globs pass through, for when one is removed.
  Shelf directories_;
  // These can hold for an event that lacks their text.
  Rules on_commands_;
  Rules on_paths_;
};

}  // namespace cordon::policy
