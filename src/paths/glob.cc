#include "cordon/paths/glob.h"

#include <bit>

#include "components.h"
#include "name_pattern.h"
#include "unicode.h"

namespace cordon::paths {
namespace {

constexpr std::size_t kMaxGlobComponents = 63;

Status CheckComponent(std::string_view name, std::string_view pattern) {
  if (name == "..") return Fail("the pattern '{}' has a '..', which no normal path has", pattern);
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name.substr(at) == "\\") {
      return Fail("the pattern '{}' has a '\\' that escapes nothing; separate with '/'", pattern);
    }
    if (name[at] == '\\') {
      ++at;
      continue;
    }
    if (name[at] != '[') continue;
    const std::size_t length = SetLength(name.substr(at));
    if (length == 0) {
      return Fail("the pattern '{}' has a '[' with no ']'; write '\\[' for a bracket", pattern);
    }
    at += length - 1;
  }
  return {};
}

}  // namespace

Result<Glob> Glob::Compile(std::string_view pattern) {
  if (pattern.empty()) return Fail("the pattern is empty; write '.' for the whole tree");
  Glob glob;
  glob.pattern_ = pattern;
  glob.absolute_ = pattern.starts_with('/');
  std::string_view rest = pattern;
  for (auto name = TakeComponent(rest); !name.empty(); name = TakeComponent(rest)) {
    CORDON_TRY(CheckComponent(name, pattern));
    if (name == "**") {
      if (!glob.components_.empty() && glob.components_.back().text == name) continue;
      glob.any_depth_ |= glob.Accepting();
    }
    if (glob.components_.size() == kMaxGlobComponents) {
      return Fail("the pattern '{}' has more than {} components", pattern, kMaxGlobComponents);
    }
    glob.components_.push_back({std::string(name), FoldName(name), !IsNamePattern(name)});
  }
  return glob;
}

Glob::States Glob::Step(States states, std::string_view name, Case letter_case) const {
  States next = states & any_depth_;
  for (States left = states & ~any_depth_ & ~Accepting(); left != 0; left &= left - 1) {
    const int index = std::countr_zero(left);
    const Component& component = components_[index];
    const std::string_view text = letter_case == Case::kFolded ? component.folded : component.text;
    if (component.literal ? text == name : MatchesName(text, name)) next |= States{2} << index;
  }
  return SkipAnyDepth(next);
}

Glob::States Glob::Read(std::string_view path, Case letter_case, States enough) const {
  const bool floats = !absolute_ && (any_depth_ & 1) != 0;
  if (!floats && absolute_ != path.starts_with('/')) return 0;
  States states = SkipAnyDepth(1);
  while (states != 0 && (states & enough) == 0) {
    const std::string_view name = TakeComponent(path);
    if (name.empty()) break;
    states = letter_case == Case::kFolded ? Step(states, FoldName(name), letter_case)
                                          : Step(states, name, letter_case);
  }
  return states;
}

bool Glob::Matches(std::string_view path, Case letter_case) const {
  return (Read(path, letter_case, 0) & Accepting()) != 0;
}

bool Glob::Covers(std::string_view path, Case letter_case) const {
  return (Read(path, letter_case, Accepting()) & Accepting()) != 0;
}

bool Glob::MayMatchBelow(std::string_view directory, Case letter_case) const {
  return (Read(directory, letter_case, any_depth_) & ~Accepting()) != 0;
}

}  // namespace cordon::paths
