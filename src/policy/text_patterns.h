#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/json.h"
#include "cordon/profile/rule.h"

namespace re2 {
class RE2;
}

namespace cordon::policy {

// The patterns with each "{{name}}" replaced by that list's entries.
Result<profile::Patterns> ExpandLists(const profile::Patterns& patterns,
                                      const profile::NamedPatterns& lists);

// Alternatives over a whole text: wildcards, and regular expressions marked "re:".
class TextPatterns {
 public:
  enum class Subject { kText, kCommand, kHost };

  static Result<TextPatterns> Compile(const profile::Patterns& patterns,
                                      const profile::NamedPatterns& lists,
                                      Subject subject = Subject::kText);

  // Patterns that were given can come to none, through an empty list. They then match nothing.
  bool given() const { return given_; }

  bool Matches(std::string_view text) const;
  // Whether it matches any string, number or truth value within.
  bool MatchesWithin(const Json& value) const;
  // Whether some text that begins with `prefix` could match, and whether every such text does.
  bool MayMatchAfter(std::string_view prefix) const;
  bool MustMatchAfter(std::string_view prefix) const;

  const std::vector<std::string>& wildcards() const { return wildcards_; }
  bool has_expressions() const { return !expressions_.empty(); }

 private:
  bool given_ = false;
  std::vector<std::string> wildcards_;
  std::vector<std::shared_ptr<const re2::RE2>> expressions_;
};

}  // namespace cordon::policy
