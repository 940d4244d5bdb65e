#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/paths/glob.h"
#include "cordon/policy/event.h"

namespace cordon::policy {

// A path fact in the forms that patterns are written in, all with "/" separators.
struct Location {
  Location(const PathFact& path_fact, const Scope& scope);

  const PathFact* fact;
  paths::Case letter_case;
  std::string absolute;
  std::optional<std::string> in_home;  // the worker's or the user's
};

std::string WithSlashes(std::string_view path, paths::Flavor flavor);

// What is left of `path` below `directory`, or "." for the directory itself.
std::optional<std::string_view> Below(std::string_view directory, std::string_view path,
                                      paths::Case letter_case);

// Globs that are absolute, begin with "~/", or are relative to the root. Each takes in all that is
// below what it matches.
class PathPatterns {
 public:
  Status Add(std::string_view pattern);

  bool empty() const { return entries_.empty(); }

  // Whether the file that would be touched is taken in. This is the test for granting.
  bool Cover(const Location& location) const;
  // The test for refusing: also by the name of a link, and by removing a directory that a pattern
  // names on its way. What follows a `**` could be anywhere, so it guards no directory above.
  bool Touch(const Location& location) const;

 private:
  enum class Anchor { kRoot, kHome, kAbsolute };
  struct Entry {
    Anchor anchor;
    paths::Glob glob;
  };

  static std::optional<std::string_view> FormFor(const Entry& entry, const Location& location);

  std::vector<Entry> entries_;
  std::vector<Entry> ancestors_;
};

}  // namespace cordon::policy
