#include "cordon/base/untrusted.h"

#include <optional>
#include <utility>

#include "cordon/base/links.h"
#include "cordon/base/text.h"

namespace cordon {
namespace {

constexpr std::string_view kSystemPath = "/usr/bin:/usr/local/bin:/bin";

std::string ExpandHome(const std::string& word, const Environment& environment) {
  return word.starts_with("~/") ? std::string(Lookup(environment, "HOME")) + word.substr(1) : word;
}

class Distrust {
 public:
  explicit Distrust(std::span<const Path> places) {
    for (const Path& place : places) {
      if (place.is_absolute()) {
        places_.emplace_back(FollowLinks(place.native(), DestinationOf).path);
      }
    }
  }

  bool Covers(const Path& path) const {
    if (!path.is_absolute()) return false;
    bool covered = false;
    FollowLinks(path.native(), [&](const Path& step) {
      for (const Path& place : places_) covered = covered || IsWithin(step, place);
      return DestinationOf(step);
    });
    return covered;
  }

  std::optional<Path> Find(std::string_view name, std::string_view search) const {
    for (const std::string_view directory : Split(search, ':')) {
      if (directory.empty()) continue;
      std::optional<Path> found = FindOnPath(name, {{"PATH", std::string(directory)}});
      if (found && !Covers(*found)) return found;
    }
    return std::nullopt;
  }

  Environment Clean(const Environment& environment) const {
    Environment cleaned;
    for (const auto& [name, value] : environment) {
      std::vector<std::string> kept;
      for (const std::string_view entry : Split(value, ':')) {
        if (!Covers(entry) && (name != "PATH" || entry.starts_with('/'))) kept.emplace_back(entry);
      }
      if (!kept.empty()) cleaned.emplace(name, Join(kept, ":"));
    }
    // With none, some shells search the current directory.
    cleaned.emplace("PATH", kSystemPath);
    return cleaned;
  }

 private:
  std::vector<Path> places_;
};

}  // namespace

std::vector<Path> UntrustedPlaces(const Path& worktree, std::span<const Path> relatives,
                                  std::span<const std::string> write_grants,
                                  const Environment& environment) {
  std::vector<Path> places = {worktree};
  for (const Path& relative : relatives) {
    // A repository of dotfiles has the home for its checkout, and no worker is ever run there.
    if (relative != Lookup(environment, "HOME")) places.push_back(relative);
  }
  for (const std::string& grant : write_grants) {
    Path path = worktree / ExpandHome(grant, environment);
    // One inside adds nothing, and a worker could swap it for a link to anywhere.
    if (!IsWithin(path.lexically_normal(), worktree)) places.push_back(std::move(path));
  }
  return places;
}

std::vector<Path> LinksOnTheWay(const Path& path) {
  std::vector<Path> links;
  FollowLinks(path.native(), [&](const Path& step) {
    std::string destination = DestinationOf(step);
    if (!destination.empty()) links.push_back(step);
    return destination;
  });
  return links;
}

bool IsUntrusted(const Path& path, std::span<const Path> places) {
  return Distrust(places).Covers(path);
}

Environment TrustedEnvironment(const Environment& environment, std::span<const Path> places) {
  return Distrust(places).Clean(environment);
}

Result<Path> FindSystemProgram(std::string_view name, const Environment& environment,
                               std::span<const Path> places) {
  const std::string search = fmt::format("{}:{}", kSystemPath, Lookup(environment, "PATH"));
  if (auto found = Distrust(places).Find(name, search)) return *std::move(found);
  return Fail("{} is not on PATH outside the places that a worker can write", name);
}

std::vector<std::string> Invocation::Argv() const {
  std::vector<std::string> argv = {program};
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  return argv;
}

Result<Invocation> PlanInvocation(std::span<const std::string> command,
                                  const Environment& environment, std::span<const Path> places) {
  const Distrust distrust(places);
  Invocation invocation{.environment = distrust.Clean(environment)};
  std::vector<std::string> words;
  for (const std::string& word : command) words.push_back(ExpandHome(word, environment));
  if (words.front().find('/') == std::string::npos) {
    const auto found = distrust.Find(words.front(), Lookup(invocation.environment, "PATH"));
    if (!found) {
      return Fail("{} is not on PATH outside the worktree, other checkouts and write grants",
                  words.front());
    }
    words.front() = *found;
  } else if (!words.front().starts_with('/')) {
    return Fail("{} is relative; give the program's absolute path", words.front());
  }
  for (const std::string& word : words) {
    // An option may carry a path too, as in --policy=/path.
    const std::size_t value = word.starts_with('-') ? word.find('=') + 1 : 0;
    if (distrust.Covers(word.substr(value))) {
      return Fail("a worker could change {}; keep it outside the repository and write grants",
                  word);
    }
  }
  invocation.program = words.front();
  invocation.arguments.assign(words.begin() + 1, words.end());
  return invocation;
}

}  // namespace cordon
