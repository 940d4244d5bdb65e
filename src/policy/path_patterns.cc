#include "path_patterns.h"

#include <algorithm>

#include "cordon/base/text.h"
#include "cordon/policy/policy.h"

namespace cordon::policy {

Location::Location(const PathFact& path_fact, const Scope& scope)
    : fact(&path_fact),
      letter_case(path_fact.normal.folds_case ? paths::Case::kFolded : paths::Case::kSensitive),
      absolute(WithSlashes(path_fact.normal.path, scope.flavor)) {
  for (const std::string* home : {&scope.home, &scope.user_home}) {
    if (in_home || home->empty()) continue;
    in_home = Below(WithSlashes(*home, scope.flavor), absolute, letter_case);
  }
}

std::string WithSlashes(std::string_view path, paths::Flavor flavor) {
  std::string slashed(path);
  if (flavor == paths::Flavor::kWindows) std::ranges::replace(slashed, '\\', '/');
  return slashed;
}

std::optional<std::string_view> Below(std::string_view directory, std::string_view path,
                                      paths::Case letter_case) {
  while (directory.ends_with('/')) directory.remove_suffix(1);
  const std::string_view head = path.substr(0, directory.size());
  const bool same = letter_case == paths::Case::kFolded ? AsciiLower(head) == AsciiLower(directory)
                                                        : head == directory;
  if (!same) return std::nullopt;
  path.remove_prefix(head.size());
  if (path.empty() || path == "/") return ".";
  if (!path.starts_with('/')) return std::nullopt;
  return path.substr(1);
}

std::string LiteralGlob(std::string_view path) {
  std::string glob;
  for (const char c : path) {
    if (c == '*' || c == '?' || c == '[' || c == '\\') glob += '\\';
    glob += c;
  }
  return glob;
}

Status PathPatterns::Add(std::string_view pattern) {
  Anchor anchor = Anchor::kRoot;
  std::string slashed;
  if (pattern == "~" || pattern.starts_with("~/")) {
    anchor = Anchor::kHome;
    pattern.remove_prefix(std::min(pattern.size(), pattern.find_first_not_of('/', 1)));
    if (pattern.empty()) pattern = ".";
  } else if (pattern.starts_with('/')) {
    anchor = Anchor::kAbsolute;
  } else if (pattern.find(":/") == 1 || pattern.find(":\\") == 1) {
    anchor = Anchor::kAbsolute;
    pattern = slashed = WithSlashes(pattern, paths::Flavor::kWindows);
  }
  entries_.push_back({anchor, CORDON_TRY(paths::Glob::Compile(pattern))});

  for (std::size_t slash = pattern.find('/', 1); slash != std::string_view::npos;
       slash = pattern.find('/', slash + 1)) {
    const std::string_view above = pattern.substr(0, slash);
    const auto is_same = [&](const Entry& entry) {
      return entry.anchor == anchor && entry.glob.pattern() == above;
    };
    if (above.ends_with("**") || (!ancestors_.empty() && is_same(ancestors_.back()))) continue;
    ancestors_.push_back({anchor, CORDON_TRY(paths::Glob::Compile(above))});
  }
  return {};
}

std::optional<std::string_view> PathPatterns::FormFor(const Entry& entry,
                                                      const Location& location) {
  if (entry.anchor == Anchor::kHome) return location.in_home;
  if (entry.anchor == Anchor::kAbsolute) return location.absolute;
  if (location.fact->normal.relative) return *location.fact->normal.relative;
  // "**/*.pem" means anywhere, while "**" alone means the whole of the root.
  const bool floats = entry.glob.pattern().starts_with("**/");
  return floats ? std::optional<std::string_view>(location.absolute) : std::nullopt;
}

bool PathPatterns::Cover(const Location& location) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) {
    const auto form = FormFor(entry, location);
    return form && entry.glob.Covers(*form, location.letter_case);
  });
}

bool PathPatterns::Touch(const Location& location) const {
  const PathFact& fact = *location.fact;
  const auto by_alias = [&](const Entry& entry) {
    return entry.anchor == Anchor::kRoot && entry.glob.Covers(fact.alias, location.letter_case);
  };
  const auto by_removal = [&](const Entry& entry) {
    const auto form = FormFor(entry, location);
    return form && entry.glob.Matches(*form, location.letter_case);
  };
  return Cover(location) || (!fact.alias.empty() && std::ranges::any_of(entries_, by_alias)) ||
         (fact.use == shell::Use::kRemove && std::ranges::any_of(ancestors_, by_removal));
}

}  // namespace cordon::policy
