#include "engines/invocation.h"

#include <algorithm>

#include "cordon/base/text.h"

namespace cordon::net::engines {
namespace {

std::string ExpandHome(const std::string& word, const Environment& environment) {
  return word.starts_with("~/") ? std::string(Lookup(environment, "HOME")) + word.substr(1) : word;
}

Path RealPath(const Path& path) {
  std::error_code unreadable;
  return std::filesystem::weakly_canonical(path, unreadable);
}

// Every step counts, because a link that a worker can replace may lead out again.
bool PassesThrough(const Path& path, std::span<const Path> places) {
  if (!path.is_absolute()) return false;
  Path walked;
  for (const Path& name : path) {
    walked = RealPath(walked / name);
    if (std::ranges::any_of(places, [&](const Path& place) { return IsWithin(walked, place); })) {
      return true;
    }
  }
  return false;
}

// An activated virtual environment, say, puts the worktree on the paths that interpreters search.
Environment WithoutPlaces(const Environment& environment, std::span<const Path> places) {
  Environment cleaned;
  for (const auto& [name, value] : environment) {
    std::vector<std::string> kept;
    for (const std::string_view entry : Split(value, ':')) {
      if (!PassesThrough(entry, places)) kept.emplace_back(entry);
    }
    if (!kept.empty()) cleaned.emplace(name, Join(kept, ":"));
  }
  return cleaned;
}

}  // namespace

Result<Invocation> PlanInvocation(std::span<const std::string> command,
                                  const profile::Filesystem& filesystem,
                                  const Environment& environment, const Path& worktree) {
  std::vector<Path> writable = {RealPath(worktree)};
  for (const std::string& grant : filesystem.write) {
    writable.push_back(RealPath(worktree / ExpandHome(grant, environment)));
  }

  Invocation invocation{.environment = WithoutPlaces(environment, writable)};
  std::vector<std::string> words;
  for (const std::string& word : command) words.push_back(ExpandHome(word, environment));
  if (words.front().find('/') == std::string::npos) {
    const std::optional<Path> found = FindOnPath(words.front(), invocation.environment);
    if (!found) return Fail("{} is not on PATH outside the worktree", words.front());
    words.front() = *found;
  } else if (!words.front().starts_with('/')) {
    return Fail("{} is relative; give the program's absolute path", words.front());
  }
  for (const std::string& word : words) {
    // An option may carry a path too, as in --policy=/path.
    const std::size_t value = word.starts_with('-') ? word.find('=') + 1 : 0;
    if (PassesThrough(word.substr(value), writable)) {
      return Fail("a worker could change {}; keep the engine's files outside the worktree", word);
    }
  }
  invocation.program = words.front();
  invocation.arguments.assign(words.begin() + 1, words.end());
  return invocation;
}

}  // namespace cordon::net::engines
