#include "rule_index.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "cordon/base/text.h"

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

// Such as the Kelvin sign, which is a "k" where case is ignored.
bool MayFoldIntoAscii(const Location& location) {
  return location.letter_case == paths::Case::kFolded &&
         !std::ranges::all_of(location.absolute + location.fact->alias, IsAscii);
}

// A set does not appear in a path as it is written.
std::string_view PlainStart(std::string_view component) {
  return component.substr(0, component.find('['));
}

}  // namespace

class RuleIndex::Found {
 public:
  explicit Found(std::size_t size) : seen_(size) {}

  void Add(const Rules& rules) {
    for (const std::uint32_t rule : rules) {
      if (std::exchange(seen_[rule], 1) == 0) rules_.push_back(rule);
    }
  }

  Rules Sorted() && {
    std::ranges::sort(rules_);
    return std::move(rules_);
  }

 private:
  std::vector<char> seen_;
  Rules rules_;
};

// Under the trigram that the fewest rules are filed under, and the later of equals: patterns tend
// to begin alike.
void RuleIndex::Shelf::File(std::string_view wildcard, std::uint32_t rule) {
  std::optional<std::uint32_t> best;
  std::size_t fewest = 0;
  std::uint32_t trigram = 0;
  std::size_t run = 0;
  for (const char c : wildcard) {
    trigram = Shift(trigram, c);
    run = c == '*' || c == '?' || !IsAscii(c) ? 0 : run + 1;
    if (run < kTrigramLength) continue;
    const auto filed = by_trigram.find(trigram);
    const std::size_t count = filed == by_trigram.end() ? 0 : filed->second.size();
    if (!best || count <= fewest) {
      best = trigram;
      fewest = count;
    }
  }
  (best ? by_trigram[*best] : unfiled).push_back(rule);
}

void RuleIndex::Shelf::Search(std::string_view text, Found& found) const {
  std::uint32_t trigram = 0;
  for (const char c : text) {
    trigram = Shift(trigram, c);
    if (const auto filed = by_trigram.find(trigram); filed != by_trigram.end()) {
      found.Add(filed->second);
    }
  }
}

RuleIndex::RuleIndex(std::span<const Matcher> matchers) : size_(matchers.size()) {
  for (std::uint32_t rule = 0; rule < matchers.size(); ++rule) {
    const Matcher& matcher = matchers[rule];
    if (!matcher.rule().when.path.empty()) {
      on_paths_.push_back(rule);
      for (const std::string& glob : matcher.path_globs()) FileGlob(glob, rule);
      continue;
    }
    for (const std::string& wildcard :
         matcher.RequiredWildcards().value_or(profile::Patterns{"*"})) {
      texts_.File(wildcard, rule);
    }
    if (!matcher.rule().when.command.empty() && matcher.restricts()) on_commands_.push_back(rule);
  }
}

void RuleIndex::FileGlob(std::string_view glob, std::uint32_t rule) {
  // An escape, or the separator of a Windows path: too rare to be worth telling apart.
  if (glob.find('\\') != std::string_view::npos) {
    texts_.File("*", rule);
    return;
  }
  const std::vector<std::string_view> components = Split(glob, '/');
  std::string wildcard;
  for (const std::string_view& component : components) {
    wildcard.append(PlainStart(component)).append("*");
    const bool is_directory = &component != &components.back();
    if (is_directory && component != "**") directories_.File(PlainStart(component), rule);
  }
  texts_.File(wildcard, rule);
}

std::vector<std::uint32_t> RuleIndex::Candidates(const Subject& subject) const {
  const Event& event = *subject.event;
  Found found(size_);
  found.Add(texts_.unfiled);
  if (std::ranges::any_of(event.commands,
                          [](const auto& one) { return one.certain.has_value(); })) {
    found.Add(on_commands_);
  }
  if (std::ranges::any_of(subject.locations, MayFoldIntoAscii)) found.Add(on_paths_);

  texts_.Search(event.tool, found);
  for (const std::string& command : subject.commands) texts_.Search(command, found);
  for (const std::string& host : event.hosts) texts_.Search(host, found);
  for (const Location& location : subject.locations) {
    const std::string_view path = location.absolute;
    texts_.Search(path, found);
    texts_.Search(location.fact->alias, found);
    if (location.fact->use != shell::Use::kRemove) continue;
    found.Add(directories_.unfiled);
    directories_.Search(path.substr(path.rfind('/') + 1), found);
  }
  return std::move(found).Sorted();
}

}  // namespace cordon::policy
