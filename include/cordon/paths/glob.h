#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/result.h"

namespace cordon::paths {

enum class Case { kSensitive, kFolded };

// A pattern over "/"-separated paths. `*`, `?` and `[...]` match within a component, dot files
// included, `\` escapes, and `**` matches any number of components, even none. A pattern is
// anchored: `.env` is the one at the top, and `**/.env` is any. "." is the top itself, and a
// leading "./" or a trailing "/" changes nothing. A path is read once, left to right.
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
  // Bit N is set when the first N components of the pattern can match the path read so far.
  using States = std::uint64_t;

  struct Component {
    std::string text;
    std::string folded;
    bool literal = true;
  };

  States Accepting() const { return States{1} << components_.size(); }
  States SkipAnyDepth(States states) const { return states | ((states & any_depth_) << 1); }
  States Step(States states, std::string_view name, Case letter_case) const;
  // Ends early on reaching one of the states in `enough`.
  States Read(std::string_view path, Case letter_case, States enough) const;

  std::string pattern_;
  std::vector<Component> components_;
  States any_depth_ = 0;  // the components that are `**`
  bool absolute_ = false;
};

}  // namespace cordon::paths
