#include <algorithm>
#include <climits>
#include <utility>

#include "components.h"
#include "cordon/paths/normalize.h"
#include "name_pattern.h"
#include "windows.h"

namespace cordon::paths {
namespace {

constexpr std::size_t kMaxNamesRead = 20'000;
constexpr std::size_t kMaxExpansions = 2'000;

// A pattern read as a plain name. Windows has no wildcards in names, and its shells store others.
std::string AsPlainName(std::string_view pattern, Flavor flavor) {
  std::string name;
  for (std::size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] == '\\' && at + 1 < pattern.size()) ++at;
    const bool wild = pattern[at] == '*' || pattern[at] == '?';
    name += wild && flavor == Flavor::kWindows ? '_' : pattern[at];
  }
  return name;
}

std::optional<std::string> PathInView(std::string_view spelling, const Context& context) {
  if (context.view == nullptr) return std::nullopt;
  Normal normal = Normalize(spelling, context);
  if (!normal.problem.empty()) return std::nullopt;
  if (context.flavor == Flavor::kWindows) return WindowsPathInView(normal.path, context);
  return std::move(normal.path);
}

// The spellings that one more component makes of `prefixes`. `budget` counts the names read.
Result<std::vector<std::string>> ExpandComponent(const std::vector<std::string>& prefixes,
                                                 std::string_view pattern, const Context& context,
                                                 std::size_t& budget) {
  const bool wants_hidden = pattern.starts_with('.') || pattern.starts_with("\\.");
  std::vector<std::string> found;
  for (const std::string& prefix : prefixes) {
    const std::optional<std::string> directory = PathInView(prefix + '.', context);
    if (!directory) continue;
    std::vector<std::string> names = context.view->List(*directory, budget);
    if (names.size() >= budget) {
      return Fail("what a pattern matches among over {} names", kMaxNamesRead);
    }
    budget -= names.size();
    std::ranges::sort(names);
    for (const std::string& name : names) {
      if ((name.starts_with('.') && !wants_hidden) || !MatchesName(pattern, name)) continue;
      found.push_back((prefix.empty() && name.starts_with('~') ? "./" : prefix) + name);
    }
    if (found.size() > kMaxExpansions) {
      return Fail("the over {} files that a pattern matches", kMaxExpansions);
    }
  }
  return found;
}

}  // namespace

bool IsDirectory(std::string_view spelling, const Context& context) {
  const std::optional<std::string> path = PathInView(spelling, context);
  return path && context.view->IsDirectory(*path);
}

Result<std::vector<std::string>> Expand(std::string_view pattern, const Context& context) {
  if (pattern.size() >= PATH_MAX) {
    return Fail("what a pattern of over {} bytes matches", PATH_MAX - 1);
  }
  std::vector<std::string> spellings = {pattern.starts_with('/') ? "/" : ""};
  std::size_t budget = kMaxNamesRead;
  std::string_view rest = pattern;
  if (pattern.starts_with("./")) spellings = {"./"};
  for (auto name = TakeComponent(rest); !name.empty(); name = TakeComponent(rest)) {
    if (name.find_first_of("*?[") != std::string_view::npos) {
      spellings = CORDON_TRY(ExpandComponent(spellings, name, context, budget));
    } else {
      if (spellings.size() >= budget) {
        return Fail("what a pattern matches among over {} names", kMaxNamesRead);
      }
      budget -= spellings.size();
      for (std::string& spelling : spellings) spelling += AsPlainName(name, context.flavor);
    }
    if (rest.empty() && !pattern.ends_with('/')) break;
    for (std::string& spelling : spellings) spelling += '/';
  }
  if (spellings.empty()) spellings.push_back(AsPlainName(pattern, context.flavor));
  return spellings;
}

}  // namespace cordon::paths
