#include "terminal/screen_pattern.h"

#include <utf8proc.h>

#include <algorithm>
#include <ranges>
#include <vector>

#include <fmt/format.h>
#include <re2/re2.h>

#include "cordon/base/text.h"

namespace cordon::harness {
namespace {

bool IsSpaceOrBorder(utf8proc_int32_t character) {
  constexpr utf8proc_int32_t kFirstLine = U'─';
  constexpr utf8proc_int32_t kLastBlock = U'▟';
  return (character >= '\t' && character <= '\r') ||
         (character >= kFirstLine && character <= kLastBlock) ||
         utf8proc_category(character) == UTF8PROC_CATEGORY_ZS;
}

// What comes before `shown` in `subject`, if it ends with that. A line may have been broken at a
// space or within a word.
std::optional<std::string> Before(std::string_view shown, std::string_view subject) {
  const std::string words = Unboxed(subject);
  std::string_view rest = words;
  const std::vector<std::string_view> lines = Split(shown, '\n');
  for (const std::string_view line : std::views::reverse(lines)) {
    const std::string piece = Unboxed(line);
    if (!rest.ends_with(piece)) return std::nullopt;
    rest = Trim(rest.substr(0, rest.size() - piece.size()));
  }
  if (rest.size() == words.size()) return std::nullopt;
  return std::string(rest);
}

bool Shows(const Sighting& sighting, std::string_view subject, bool is_path) {
  if (sighting.whole && Before(*sighting.whole, subject) != "") return false;
  if (!sighting.end) return true;
  const std::optional<std::string> hidden = Before(*sighting.end, subject);
  return hidden && (!is_path || hidden->empty() || hidden->ends_with('/'));
}

}  // namespace

std::string Unboxed(std::string_view text) {
  std::string words;
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    const auto size =
        std::max<std::ptrdiff_t>(utf8proc_iterate(bytes, std::ssize(text), &character), 1);
    if (IsSpaceOrBorder(character)) {
      if (!words.ends_with(' ')) words += ' ';
    } else if (utf8proc_charwidth(character) > 0) {
      words += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return std::string(Trim(words));
}

bool Sighting::Describes(const policy::Call& call) const {
  if (!whole && !end) return true;
  const auto as_text = [&](const std::string& subject) { return Shows(*this, subject, false); };
  return std::ranges::any_of(call.command_lines, as_text) ||
         std::ranges::any_of(call.urls, as_text) ||
         std::ranges::any_of(call.targets, [&](const shell::Target& target) {
           return Shows(*this, target.path, true);
         });
}

// The greedy start makes it the last match.
ScreenPattern::ScreenPattern(std::string_view expression)
    : expression_(std::make_shared<const RE2>(fmt::format(R"((?s:.*\n)?({})\n?)", expression),
                                              RE2::Quiet)) {}

std::optional<Sighting> ScreenPattern::Find(std::string_view screen) const {
  std::vector<re2::StringPiece> groups(expression_->NumberOfCapturingGroups() + 1);
  if (!expression_->Match(screen, 0, screen.size(), RE2::ANCHOR_BOTH, groups.data(),
                          static_cast<int>(groups.size()))) {
    return std::nullopt;
  }
  const auto named = [&](const std::string& name) -> std::optional<std::string> {
    const auto& numbers = expression_->NamedCapturingGroups();
    const auto number = numbers.find(name);
    if (number == numbers.end()) return std::nullopt;
    return std::string(groups.at(number->second));
  };
  return Sighting{std::string(groups.at(1)), named("whole"), named("end"), named("error")};
}

}  // namespace cordon::harness
