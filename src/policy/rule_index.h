#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "matcher.h"
#include "subject.h"

namespace cordon::policy {

// Finds the few rules that could match an event, and the few of its commands or paths that each
// could match, so that a decision's cost hardly depends on how many rules there are. Each pattern
// is filed under three characters that any text it matches must hold.
class RuleIndex {
 public:
  RuleIndex() = default;
  explicit RuleIndex(std::span<const Matcher> matchers);

  // By position in `matchers`, in order. No rule that would match is left out, nor any part that it
  // would match.
  using Visitor = std::function<void(std::uint32_t rule, const Parts& suspects)>;
  void ForEachCandidate(const Subject& subject, const Visitor& visit) const;

 private:
  using Rules = std::vector<std::uint32_t>;
  class Found;

  struct Shelf {
    void File(std::string_view wildcard, std::uint32_t rule);
    void Search(std::string_view text, std::size_t part, Found& found) const;

    std::unordered_map<std::uint32_t, Rules> by_trigram;
    Rules unfiled;
  };

  void FileGlob(std::string_view glob, std::uint32_t rule);

  Shelf commands_;
  Shelf paths_;
  Shelf hosts_and_tools_;
  // The names of the directories that globs pass through, for when one is removed.
  Shelf directories_;
  // These can hold for a part that lacks their text.
  Rules on_commands_;
  Rules on_paths_;
};

}  // namespace cordon::policy
