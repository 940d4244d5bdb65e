#include "rule_index.h"

#include <algorithm>
#include <iterator>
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

// Kept by the lists that were hit and not by rule, so that it is no larger than the event.
class RuleIndex::Found {
 public:
  void Add(const Rules& rules, std::size_t part) {
    if (rules.empty()) return;
    Parts& parts = hits_[&rules];
    if (parts.empty() || parts.back() != part) parts.push_back(part);
  }

  void ForEachRule(const Visitor& visit) const {
    std::vector<std::pair<std::uint32_t, const Parts*>> by_rule;
    for (const auto& [rules, parts] : hits_) {
      for (const std::uint32_t rule : *rules) by_rule.emplace_back(rule, &parts);
    }
    std::ranges::sort(by_rule);
    by_rule.erase(std::unique(by_rule.begin(), by_rule.end()), by_rule.end());
    Parts suspects;
    Parts merged;
    for (auto next = by_rule.begin(); next != by_rule.end(); suspects.clear()) {
      const std::uint32_t rule = next->first;
      for (; next != by_rule.end() && next->first == rule; ++next) {
        merged.clear();
        std::ranges::set_union(suspects, *next->second, std::back_inserter(merged));
        suspects.swap(merged);
      }
      visit(rule, suspects);
    }
  }

 private:
  std::unordered_map<const Rules*, Parts> hits_;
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

void RuleIndex::Shelf::Search(std::string_view text, std::size_t part, Found& found) const {
  found.Add(unfiled, part);
  if (by_trigram.empty()) return;
  std::uint32_t trigram = 0;
  for (const char c : text) {
    trigram = Shift(trigram, c);
    if (const auto filed = by_trigram.find(trigram); filed != by_trigram.end()) {
      found.Add(filed->second, part);
    }
  }
}

RuleIndex::RuleIndex(std::span<const Matcher> matchers) {
  for (std::uint32_t rule = 0; rule < matchers.size(); ++rule) {
    const Matcher& matcher = matchers[rule];
    const Matcher::Key key = matcher.key();
    for (const std::string& pattern : matcher.key_patterns()) {
      if (key == Matcher::Key::kPath) {
        FileGlob(pattern, rule);
      } else {
        (key == Matcher::Key::kCommand ? commands_ : hosts_and_tools_).File(pattern, rule);
      }
    }
    if (key == Matcher::Key::kPath) on_paths_.push_back(rule);
    if (key == Matcher::Key::kCommand && matcher.restricts()) on_commands_.push_back(rule);
  }
}

void RuleIndex::FileGlob(std::string_view glob, std::uint32_t rule) {
  // An escape, or the separator of a Windows path: too rare to be worth telling apart.
  if (glob.find('\\') != std::string_view::npos) {
    paths_.File("*", rule);
    return;
  }
  const std::vector<std::string_view> components = Split(glob, '/');
  std::string wildcard;
  for (const std::string_view& component : components) {
    wildcard.append(PlainStart(component)).append("*");
    const bool is_directory = &component != &components.back();
    if (is_directory && component != "**") directories_.File(PlainStart(component), rule);
  }
  paths_.File(wildcard, rule);
}

void RuleIndex::ForEachCandidate(const Subject& subject, const Visitor& visit) const {
  const Event& event = *subject.event;
  Found found;
  hosts_and_tools_.Search(event.tool, 0, found);
  for (const std::string& host : event.hosts) hosts_and_tools_.Search(host, 0, found);
  for (std::size_t i = 0; i < subject.commands.size(); ++i) {
    if (event.commands[i].certain) found.Add(on_commands_, i);
    commands_.Search(subject.commands[i], i, found);
  }
  for (std::size_t i = 0; i < subject.locations.size(); ++i) {
    const Location& location = subject.locations[i];
    const std::string_view path = location.absolute;
    if (MayFoldIntoAscii(location)) found.Add(on_paths_, i);
    paths_.Search(path, i, found);
    paths_.Search(location.fact->alias, i, found);
    if (location.fact->use == shell::Use::kRemove) {
      directories_.Search(path.substr(path.rfind('/') + 1), i, found);
    }
  }
  found.ForEachRule(visit);
}

}  // namespace cordon::policy
