#include "cordon/paths/wildcard.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstring>
#include <utility>

#include "name_pattern.h"
#include "unicode.h"

namespace cordon::paths {
namespace {

enum class Syntax { kText, kName };

bool InNamedClass(std::string_view name, char32_t character) {
  using Test = int (*)(int);
  static constexpr std::array<std::pair<std::string_view, Test>, 12> kClasses = {
      {{"alnum", isalnum},
       {"alpha", isalpha},
       {"blank", isblank},
       {"cntrl", iscntrl},
       {"digit", isdigit},
       {"graph", isgraph},
       {"lower", islower},
       {"print", isprint},
       {"punct", ispunct},
       {"space", isspace},
       {"upper", isupper},
       {"xdigit", isxdigit}}};
  return character < 0x80 && std::ranges::any_of(
                                 kClasses,
                                 [&](const auto& entry) {
                                   return entry.first == name &&
                                          entry.second(static_cast<int>(character)) != 0;
                                 });
}

// The length of a leading "[:name:]", or 0.
std::size_t NamedClassLength(std::string_view text) {
  if (!text.starts_with("[:")) return 0;
  const std::size_t end = text.substr(0, 10).find(":]", 2);
  return end == std::string_view::npos ? 0 : end + 2;
}

char32_t TakeUnescaped(std::string_view& pattern) {
  if (pattern.size() > 1 && pattern.front() == '\\') pattern.remove_prefix(1);
  return TakeCharacter(pattern);
}

bool InSet(std::string_view members, char32_t character) {
  const bool negated = members.starts_with('!') || members.starts_with('^');
  if (negated) members.remove_prefix(1);
  while (!members.empty()) {
    if (const std::size_t length = NamedClassLength(members)) {
      if (InNamedClass(members.substr(2, length - 4), character)) return !negated;
      members.remove_prefix(length);
      continue;
    }
    const char32_t low = TakeUnescaped(members);
    char32_t high = low;
    if (members.size() > 1 && members.front() == '-') {
      members.remove_prefix(1);
      high = TakeUnescaped(members);
    }
    if (low <= character && character <= high) return !negated;
  }
  return negated;
}

// Takes one character of the text and the element of the pattern that must match it.
bool TakeElement(std::string_view& pattern, std::string_view& text, Syntax syntax) {
  const char32_t character = TakeCharacter(text);
  if (pattern.front() == '?') {
    pattern.remove_prefix(1);
    return true;
  }
  if (syntax == Syntax::kText) return TakeCharacter(pattern) == character;
  const std::size_t length = pattern.front() == '[' ? SetLength(pattern) : 0;
  if (length == 0) return TakeUnescaped(pattern) == character;
  const std::string_view members = pattern.substr(1, length - 2);
  pattern.remove_prefix(length);
  return InSet(members, character);
}

// Takes the pattern up to its next star, and the text that this matches.
bool TakeRun(std::string_view& pattern, std::string_view& text, Syntax syntax) {
  while (!pattern.empty() && pattern.front() != '*') {
    if (text.empty() || !TakeElement(pattern, text, syntax)) return false;
  }
  return true;
}

// As TakeRun, at the first place where the run fits. The last run must reach the end of the text.
bool SeekRun(std::string_view& pattern, std::string_view& text, Syntax syntax) {
  const std::size_t special = pattern.find_first_of(syntax == Syntax::kText ? "*?" : "*?[\\");
  if (special == std::string_view::npos) {
    return std::exchange(text, {}).ends_with(std::exchange(pattern, {}));
  }
  if (pattern[special] == '*') {
    const auto* found =
        static_cast<const char*>(::memmem(text.data(), text.size(), pattern.data(), special));
    if (found == nullptr) return false;
    text.remove_prefix(found - text.data() + special);
    pattern.remove_prefix(special);
    return true;
  }
  for (; !text.empty(); TakeCharacter(text)) {
    std::string_view pattern_left = pattern;
    std::string_view text_left = text;
    if (TakeRun(pattern_left, text_left, syntax) && (!pattern_left.empty() || text_left.empty())) {
      pattern = pattern_left;
      text = text_left;
      return true;
    }
  }
  return false;
}

// The earliest fit of each run leaves the most text for the rest, so no run is tried twice.
bool MatchRuns(std::string_view pattern, std::string_view text, Syntax syntax) {
  if (!TakeRun(pattern, text, syntax)) return false;
  while (!pattern.empty()) {
    while (pattern.starts_with('*')) pattern.remove_prefix(1);
    if (pattern.empty()) return true;
    if (text.empty() || !SeekRun(pattern, text, syntax)) return false;
  }
  return text.empty();
}

}  // namespace

std::size_t SetLength(std::string_view pattern) {
  const std::size_t first = pattern.starts_with("[!") || pattern.starts_with("[^") ? 2 : 1;
  for (std::size_t at = first; at < pattern.size();) {
    if (pattern[at] == ']' && at != first) return at + 1;
    at += pattern[at] == '\\' ? 2 : std::max<std::size_t>(NamedClassLength(pattern.substr(at)), 1);
  }
  return 0;
}

bool MatchesName(std::string_view pattern, std::string_view name) {
  return MatchRuns(pattern, name, Syntax::kName);
}

bool MatchesWildcard(std::string_view pattern, std::string_view text) {
  return MatchRuns(pattern, text, Syntax::kText);
}

bool WildcardAdmitsPrefix(std::string_view pattern, std::string_view prefix) {
  while (!prefix.empty() && !pattern.starts_with('*')) {
    if (pattern.empty() || !TakeElement(pattern, prefix, Syntax::kText)) return false;
  }
  return true;
}

}  // namespace cordon::paths
