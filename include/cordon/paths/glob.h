#pragma once

#include <string>
#include <string_view>

#include "cordon/base/result.h"

namespace cordon::paths {

enum class Case { kSensitive, kFolded };

// A pattern over "/"-separated paths. `*`, `?` and `[...]` match within a component, and `**`
// matches any number of components. A pattern is anchored: `.env` is the one at the top, and
// `**/.env` is any. Matching never backtracks exponentially.
class Glob {
 public:
  static Result<Glob> Compile(std::string_view pattern);

  bool Matches(std::string_view path, Case letter_case = Case::kSensitive) const;
  // Whether it matches `path` or a directory above it.
  bool Covers(std::string_view path, Case letter_case = Case::kSensitive) const;
  // Whether it could match something below `directory`, so that a walk must look inside.
  bool MayMatchBelow(std::string_view directory, Case letter_case = Case::kSensitive) const;

  const std::string& pattern() const { return pattern_; }

 private:
  std::string pattern_;
};

}  // namespace cordon::paths
