#include "rule_index.h"

#include <algorithm>
#include <optional>

namespace cordon::policy {
namespace {

constexpr std::size_t kTrigramLength = 3;

bool IsAscii(char c) {
  return static_cast<unsigned char>(c) < 0x80;
}

// Setting bit 5 makes a letter's two cases one. What else it joins only adds candidates.
std::uint32_t Shift(std::uint32_t trigram, char next) {
  return ((trigram << 8) | static_cast<unsigned char>(next) | 0x20) & 0xffffff;
}

// Removing a directory touches what is below it, and some letters beyond ASCII fold into it.
bool ReachesBeyondItsText(const Location& location) {
  return location.fact->use == shell::Use::kRemove ||
         (location.letter_case == paths::Case::kFolded &&
          !std::ranges::all_of(location.absolute + location.fact->alias, IsAscii));
}

}  // namespace

RuleIndex::RuleIndex(std::span<const Matcher> matchers) : size_(matchers.size()) {
  for (std::uint32_t rule = 0; rule < matchers.size(); ++rule) {
    const Matcher& matcher = matchers[rule];
    const auto keys = matcher.Keys();
    if (!keys || !std::ranges::all_of(*keys, [&](const auto& key) { return File(key, rule); })) {
      unfiled_.push_back(rule);
    }
    if (!matcher.rule().when.command.empty() && matcher.restricts()) on_commands_.push_back(rule);
    if (!matcher.rule().when.path.empty()) on_paths_.push_back(rule);
  }
}

// Under the trigram that the fewest rules are filed under, and the later of equals: patterns tend
// to begin alike.
bool RuleIndex::File(std::string_view wildcard, std::uint32_t rule) {
  std::optional<std::uint32_t> best;
  std::size_t fewest = 0;
  std::uint32_t trigram = 0;
  std::size_t run = 0;
  for (const char c : wildcard) {
    trigram = Shift(trigram, c);
    run = c == '*' || c == '?' || !IsAscii(c) ? 0 : run + 1;
    if (run < kTrigramLength) continue;
    const auto filed = by_trigram_.find(trigram);
    const std::size_t count = filed == by_trigram_.end() ? 0 : filed->second.size();
    if (!best || count <= fewest) {
      best = trigram;
      fewest = count;
    }
  }
  if (best) by_trigram_[*best].push_back(rule);
  return best.has_value();
}

void RuleIndex::Mark(std::string_view text, std::vector<char>& marks) const {
  std::uint32_t trigram = 0;
  for (const char c : text) {
    trigram = Shift(trigram, c);
    const auto filed = by_trigram_.find(trigram);
    if (filed == by_trigram_.end()) continue;
    for (const std::uint32_t rule : filed->second) marks[rule] = 1;
  }
}

std::vector<std::uint32_t> RuleIndex::Candidates(const Subject& subject) const {
  const Event& event = *subject.event;
  std::vector<char> marks(size_);
  const auto mark_all = [&](const std::vector<std::uint32_t>& rules) {
    for (const std::uint32_t rule : rules) marks[rule] = 1;
  };
  mark_all(unfiled_);
  if (std::ranges::any_of(event.commands,
                          [](const auto& one) { return one.certain.has_value(); })) {
    mark_all(on_commands_);
  }
  if (std::ranges::any_of(subject.locations, ReachesBeyondItsText)) mark_all(on_paths_);

  Mark(event.tool, marks);
  for (const std::string& command : subject.commands) Mark(command, marks);
  for (const std::string& host : event.hosts) Mark(host, marks);
  for (const Location& location : subject.locations) {
    Mark(location.absolute, marks);
    Mark(location.fact->alias, marks);
  }

  std::vector<std::uint32_t> candidates;
  for (std::uint32_t rule = 0; rule < size_; ++rule) {
    if (marks[rule] != 0) candidates.push_back(rule);
  }
  return candidates;
}

}  // namespace cordon::policy
