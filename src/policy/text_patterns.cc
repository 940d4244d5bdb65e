#include "text_patterns.h"

#include <algorithm>
#include <optional>
#include <utility>

#include <re2/re2.h>

#include "cordon/base/text.h"
#include "cordon/paths/wildcard.h"

namespace cordon::policy {
namespace {

constexpr std::string_view kExpressionMark = "re:";
constexpr std::size_t kMaxExpansions = 100'000;

struct ListReference {
  std::string_view before;
  std::string_view name;
  std::string_view after;
};

// Braces around anything but a name, as in `docker ps --format {{.ID}}`, are only text.
std::optional<ListReference> FindListReference(std::string_view pattern) {
  for (std::size_t open = pattern.find("{{"); open != std::string_view::npos;
       open = pattern.find("{{", open + 1)) {
    const std::size_t begin = open + 2;
    const std::size_t end =
        pattern.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-", begin);
    if (end != std::string_view::npos && end > begin && pattern.substr(end, 2) == "}}") {
      return ListReference{pattern.substr(0, open), pattern.substr(begin, end - begin),
                           pattern.substr(end + 2)};
    }
  }
  return std::nullopt;
}

// Within an expression an entry's wildcards stay inside one word, and inside one half of a git
// refspec: "work/*" must not match "work/x:main".
std::string AsExpression(const profile::Patterns& entries) {
  if (entries.empty()) return R"([^\x00-\xff])";
  std::vector<std::string> alternatives;
  for (const std::string& entry : entries) {
    std::string& quoted = alternatives.emplace_back(RE2::QuoteMeta(entry));
    RE2::GlobalReplace(&quoted, R"(\\\*)", R"([^\\s:]*)");
    RE2::GlobalReplace(&quoted, R"(\\\?)", R"([^\\s:])");
  }
  return fmt::format("(?:{})", Join(alternatives, "|"));
}

Status ExpandInto(const std::string& done, std::string_view rest, bool expression,
                  const profile::NamedPatterns& lists, profile::Patterns& out) {
  const std::optional<ListReference> reference = FindListReference(rest);
  if (!reference) {
    if (out.size() == kMaxExpansions) return Fail("its lists make over {} patterns", out.size());
    out.push_back(done + std::string(rest));
    return {};
  }
  const auto list = lists.find(reference->name);
  if (list == lists.end()) return Fail("[policy.lists] has no `{}`", reference->name);
  for (const std::string& entry :
       expression ? profile::Patterns{AsExpression(list->second)} : list->second) {
    CORDON_TRY(ExpandInto(fmt::format("{}{}{}", done, reference->before, entry), reference->after,
                          expression, lists, out));
  }
  return {};
}

// Commands are matched by their program's bare name, so "./deploy.sh *" would never match.
std::string WithBareProgram(std::string_view pattern) {
  pattern = Trim(pattern);
  return std::string(
      pattern.substr(pattern.substr(0, pattern.find_first_of(" *?")).rfind('/') + 1));
}

}  // namespace

Result<profile::Patterns> ExpandLists(const profile::Patterns& patterns,
                                      const profile::NamedPatterns& lists) {
  profile::Patterns expanded;
  for (const std::string& pattern : patterns) {
    CORDON_TRY(ExpandInto("", pattern, pattern.starts_with(kExpressionMark), lists, expanded));
  }
  return expanded;
}

Result<TextPatterns> TextPatterns::Compile(const profile::Patterns& patterns,
                                           const profile::NamedPatterns& lists, Subject subject) {
  TextPatterns compiled;
  compiled.given_ = !patterns.empty();
  for (std::string& pattern : CORDON_TRY(ExpandLists(patterns, lists))) {
    if (!pattern.starts_with(kExpressionMark)) {
      if (subject == Subject::kCommand) pattern = WithBareProgram(pattern);
      if (subject == Subject::kHost) {
        if (pattern.find('/') != std::string::npos) {
          return Fail(R"(a host is a name such as "example.com", and "{}" is not)", pattern);
        }
        pattern = AsciiLower(pattern);
      }
      compiled.wildcards_.push_back(std::move(pattern));
      continue;
    }
    // Over bytes and across lines, so that no odd character can slip past a `.*`.
    RE2::Options options(RE2::Latin1);
    options.set_dot_nl(true);
    options.set_log_errors(false);
    auto expression = std::make_shared<const RE2>(pattern.substr(kExpressionMark.size()), options);
    if (!expression->ok()) return Fail("bad regular expression: {}", expression->error());
    compiled.expressions_.push_back(std::move(expression));
  }
  return compiled;
}

bool TextPatterns::Matches(std::string_view text) const {
  return std::ranges::any_of(wildcards_,
                             [&](const auto& one) { return paths::MatchesWildcard(one, text); }) ||
         std::ranges::any_of(expressions_,
                             [&](const auto& one) { return RE2::FullMatch(text, *one); });
}

bool TextPatterns::MatchesWithin(const Json& value) const {
  if (value.is_null()) return false;
  if (value.is_string()) return Matches(value.get_ref<const std::string&>());
  if (value.is_primitive()) return Matches(Dump(value));
  return std::ranges::any_of(value, [&](const Json& part) { return MatchesWithin(part); });
}

bool TextPatterns::MayMatchAfter(std::string_view prefix) const {
  const auto wildcard_may = [&](const std::string& wildcard) {
    return paths::WildcardAdmitsPrefix(wildcard, prefix);
  };
  const auto expression_may = [&](const std::shared_ptr<const RE2>& expression) {
    constexpr int kBoundLength = 16;
    std::string least;
    std::string most;
    if (!expression->PossibleMatchRange(&least, &most, kBoundLength)) return true;
    return prefix >= least.substr(0, prefix.size()) && prefix <= most;
  };
  return std::ranges::any_of(wildcards_, wildcard_may) ||
         std::ranges::any_of(expressions_, expression_may);
}

bool TextPatterns::MustMatchAfter(std::string_view prefix) const {
  return std::ranges::any_of(wildcards_, [&](const std::string& wildcard) {
    return wildcard.ends_with('*') && paths::MatchesWildcard(wildcard, prefix);
  });
}

}  // namespace cordon::policy
