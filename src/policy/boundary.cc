#include "boundary.h"

#include <algorithm>
#include <utility>

#include "cordon/base/text.h"
#include "cordon/policy/policy.h"
#include "git_files.h"
#include "wording.h"

namespace cordon::policy {
namespace {

Opinion Refusal(std::string_view rule, std::string reason, std::string remedy = {}) {
  return {.rule = std::string(rule), .reason = std::move(reason), .remedy = std::move(remedy)};
}

Status AddGlobs(PathPatterns& patterns, std::string_view key,
                const std::vector<std::string>& globs) {
  for (const std::string& glob : globs) {
    if (auto added = patterns.Add(glob); !added) return Fail("{}: {}", key, added.error().message);
  }
  return {};
}

bool IsBelowAny(const std::vector<std::string>& directories, std::string_view path,
                paths::Case letter_case) {
  return std::ranges::any_of(directories, [&](const std::string& directory) {
    return directory == "." || Below(directory, path, letter_case);
  });
}

}  // namespace

std::vector<std::string> WriteGrants(const profile::Profile& profile, const Scope& scope) {
  const std::string& home = scope.user_home.empty() ? scope.home : scope.user_home;
  std::vector<std::string> grants;
  for (const std::string& entry : profile.filesystem.write) {
    paths::Normal normal = paths::Normalize(entry, {scope.flavor, scope.root, {}, home});
    if (normal.problem.empty()) grants.push_back(std::move(normal.path));
  }
  return grants;
}

Result<Boundary> Boundary::Compile(const profile::Profile& profile, const Scope& scope) {
  Boundary boundary;
  boundary.contained_ = scope.contained;
  boundary.root_ = WithSlashes(scope.root, scope.flavor);
  boundary.writable_ = profile.worktree.writable;
  for (const std::string& directory : scope.writable) {
    boundary.scratch_.push_back(WithSlashes(directory, scope.flavor));
  }
  for (const std::string& directory : WriteGrants(profile, scope)) {
    boundary.grants_.push_back(WithSlashes(directory, scope.flavor));
  }
  CORDON_TRY(AddGlobs(boundary.hide_, "filesystem.hide", profile.filesystem.hide));
  CORDON_TRY(AddGlobs(boundary.protect_, "worktree.protect", profile.worktree.protect));
  CORDON_TRY(AddGlobs(boundary.unprotect_, "worktree.unprotect", profile.worktree.unprotect));
  for (const std::string& glob : scope.protect) CORDON_TRY(boundary.protect_.Add("./" + glob));
  return boundary;
}

void Boundary::Judge(const Subject& subject, std::vector<Opinion>& opinions) const {
  const bool by_git_config = contained_ && ConfiguresGitHarmlessly(subject.event->commands);
  const std::size_t first = opinions.size();
  for (const Location& location : subject.locations) {
    std::optional<Opinion> opinion = JudgePath(location, by_git_config);
    if (opinion && std::ranges::count(std::span(opinions).subspan(first), opinion->rule,
                                      &Opinion::rule) == 0) {
      opinions.push_back(std::move(*opinion));
    }
  }
}

std::optional<Opinion> Boundary::JudgePath(const Location& location, bool by_git_config) const {
  const PathFact& fact = *location.fact;
  const bool reads = fact.use == shell::Use::kRead;
  if (fact.normal.descriptor) return std::nullopt;
  if (!fact.normal.problem.empty()) {
    if (reads) return std::nullopt;
    return Refusal("unsafe-path", fmt::format("The path {} is unsafe: {}.",
                                              Quoted(Brief(fact.spelling)), fact.normal.problem));
  }
  if (hide_.Touch(location)) {
    return Refusal("hidden-path",
                   fmt::format("{} is hidden from this worker by the profile's filesystem.hide.",
                               Brief(fact.spelling)));
  }
  if (reads) return std::nullopt;
  if (!fact.normal.relative) return JudgeOutside(location);

  const GitFile git_file = ClassifyGitFile(location);
  if (git_file == GitFile::kNone) return JudgeInside(location);
  if (contained_ && git_file == GitFile::kHousekeeping) return std::nullopt;
  if (by_git_config && git_file == GitFile::kConfig) return std::nullopt;
  return Refusal(
      "git-control-file",
      fmt::format("{} is one of git's own files, which decide what git runs on the host.",
                  Brief(*fact.normal.relative)));
}

// A worktree often lies in /tmp or the home directory. What is beside it there, such as the main
// checkout, is not scratch space: in a sandbox a write would seem to succeed, and then be lost.
bool Boundary::IsScratch(const Location& location) const {
  const std::string_view spelling = location.fact->spelling;
  return std::ranges::any_of(scratch_, [&](const std::string& directory) {
    const auto path = Below(directory, location.absolute, location.letter_case);
    const auto root = Below(directory, root_, location.letter_case);
    if (!path || !root) return path.has_value();
    const std::size_t slash = root->find('/');
    if (slash != std::string_view::npos) {
      return !Below(root->substr(0, slash), *path, location.letter_case);
    }
    // Right beside the worktree, only the spelling tells a neighbour from a scratch file.
    return !spelling.starts_with("../") && !spelling.starts_with(root_ + "/../");
  });
}

std::optional<Opinion> Boundary::JudgeOutside(const Location& location) const {
  const PathFact& fact = *location.fact;
  if (fact.use == shell::Use::kRemove && Below(location.absolute, root_, location.letter_case)) {
    return Refusal("outside-worktree",
                   fmt::format("Removing {} would remove the worktree.", Brief(fact.normal.path)));
  }
  if (IsScratch(location) || IsBelowAny(grants_, location.absolute, location.letter_case)) {
    return std::nullopt;
  }
  // As on the Landlock back end, whose worker has another directory in place of /tmp.
  const auto temporary =
      std::ranges::find_if(scratch_, [](const auto& path) { return path.ends_with("/tmp"); });
  const bool misplaced =
      location.absolute.starts_with("/tmp/") && temporary != scratch_.end() && *temporary != "/tmp";
  return Refusal(
      "outside-worktree",
      fmt::format("{} is outside the worktree, {}, and cannot be written.{}",
                  Brief(fact.normal.path), root_,
                  misplaced ? fmt::format(" Temporary files go in {}.", *temporary) : ""),
      ListLine("filesystem", "write", fact.normal.path));
}

std::optional<Opinion> Boundary::JudgeInside(const Location& location) const {
  const PathFact& fact = *location.fact;
  const std::string& relative = *fact.normal.relative;
  if (fact.use == shell::Use::kRemove && relative == ".") {
    return Refusal("protected-path", "This would remove the whole worktree, git's files included.");
  }
  if (!IsBelowAny(writable_, relative, location.letter_case)) {
    std::vector<std::string> wider = writable_;
    wider.push_back(Brief(relative));
    return Refusal(
        "not-writable",
        writable_.empty()
            ? fmt::format("This worker is read-only, and cannot change {}.", wider.back())
            : fmt::format("This worker may change only {}, and not {}.", Join(writable_, ", "),
                          wider.back()),
        fmt::format("[worktree] writable = {}", Dump(wider)));
  }
  if (!protect_.Touch(location) || unprotect_.Cover(location)) return std::nullopt;
  return Refusal("protected-path",
                 fmt::format("{} is protected: tools on the host run or obey what is there.",
                             Brief(fact.alias.empty() ? relative : fact.alias)),
                 ListLine("worktree", "unprotect", LiteralGlob(relative)));
}

}  // namespace cordon::policy
