#include <unistd.h>

#include <algorithm>

#include "cordon/base/text.h"
#include "cordon/worktree/task_worktree.h"
#include "discover.h"
#include "git.h"
#include "places.h"
#include "refs.h"

namespace cordon::worktree {
namespace {

// A worktree that has been swept, held against any new run.
struct Idle {
  Repository repository;
  Fd lock;
  Git here;
  Git in_main;
};

// For a caller that has the lock.
Result<Idle> OpenIdle(const Path& root, const Environment& environment) {
  constexpr auto kPatience = std::chrono::seconds(60);
  const Worktree worktree{root, CORDON_TRY(RepositoryAt(root))};
  if (!worktree.repository || root.parent_path() != WorktreesDirectoryOf(*worktree.repository)) {
    return Fail("it is not a worktree that Cordon made");
  }
  const Repository& repository = *worktree.repository;
  const Path main = MainCheckoutOf(repository);
  const std::vector<Path> untrusted = {main, root.parent_path()};
  const Environment unfiltered = CORDON_TRY(WithoutFilters(worktree, environment, untrusted));
  const auto git_in = [&](const Path& directory) {
    return Git::ForUser(directory, unfiltered, untrusted)
        .As(OtherOwnerOf(repository.common_directory))
        .Within(kPatience);
  };
  return Idle{repository, Fd(), git_in(root), git_in(main)};
}

Result<Idle> HoldIdle(const Path& root, const Environment& environment) {
  Result<Fd> lock = Lock({root, CORDON_TRY(RepositoryAt(root))});
  if (!lock) return lock.error().code == EWOULDBLOCK ? Fail("it is in use") : Failure(lock.error());
  Idle idle = CORDON_TRY(OpenIdle(root, environment));
  idle.lock = std::move(*lock);
  return idle;
}

Result<std::string> StatusOfFiles(const Idle& idle) {
  return idle.here.Run({"status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal",
                        "--ignored=matching", "--ignore-submodules=dirty"});
}

// The worker may have written the rule that ignores a file, so the user's own rules have to agree.
Status RefuseUnsavedFiles(const Idle& idle) {
  const std::string status = CORDON_TRY(StatusOfFiles(idle));
  std::vector<std::string_view> ignored;
  std::string question;
  for (const std::string_view record : RecordsOf(status, '\0')) {
    const std::string_view path = record.substr(std::string_view("XY ").size());
    if (!record.starts_with("!!")) return Fail("it holds uncommitted work, such as {}", path);
    ignored.push_back(path);
    // With "./", a name that starts with a colon is not taken for a pattern.
    question.append("./").append(path).push_back('\0');
  }
  if (ignored.empty()) return {};
  const std::string answer =
      idle.in_main.Run({"check-ignore", "--no-index", "--stdin", "-z"}, {.input = question})
          .value_or("");
  std::set<std::string_view> agreed;
  for (const std::string_view path : RecordsOf(answer, '\0')) agreed.insert(path.substr(2));
  for (const std::string_view path : ignored) {
    if (!agreed.contains(path)) {
      return Fail("it holds {}, which your checkout does not ignore", path);
    }
  }
  return {};
}

// Git looks at neither the files that are flagged as unchanged nor those in an absent submodule,
// nor at a repository that was made in a tracked directory.
Status RefuseUnseenFiles(const Idle& idle, const Path& root) {
  const std::string listing = CORDON_TRY(idle.here.Run({"ls-files", "-z", "-v", "--stage"}));
  std::set<std::string> directories = {""};
  for (const std::string_view record : RecordsOf(listing, '\0')) {
    // "<tag> <mode> <id> <stage>\t<path>"
    const std::string_view path = record.substr(record.find('\t') + 1);
    std::error_code absent;
    for (std::string above = ParentOf(path); directories.insert(above).second;
         above = ParentOf(above)) {
      if (exists(std::filesystem::symlink_status(root / above / ".git", absent))) {
        return Fail("it holds a repository, in {}", above);
      }
    }
    if (record.starts_with("H ") && !record.starts_with("H 160000")) continue;
    if (!std::filesystem::is_empty(root / path, absent) && absent.value() != ENOENT) {
      return Fail("git cannot tell whether {} has changed", path);
    }
  }
  return {};
}

Result<Idle> HoldRemovable(const Path& root, std::string_view branch,
                           const Environment& environment) {
  Idle idle = CORDON_TRY(HoldIdle(root, environment));
  if (idle.repository.branch.empty()) return Fail("its HEAD is on no branch");
  if (idle.repository.branch != branch) return Fail("it is now on {}", idle.repository.branch);
  CORDON_TRY(RefuseUnseenFiles(idle, root));
  CORDON_TRY(RefuseUnsavedFiles(idle));
  return idle;
}

Status Dismantle(const Idle& idle, const Path& root, std::string_view base) {
  const Fd turn = CORDON_TRY(TakeWorktreeTurn(idle.repository));
  CORDON_TRY(idle.in_main.Run({"worktree", "remove", root}));
  if (base.empty() || idle.repository.commit != base) return {};
  CORDON_TRY(idle.in_main.Run({"update-ref", "-d",
                               fmt::format("{}{}", kBranchPrefix, idle.repository.branch),
                               idle.repository.commit}));
  return {};
}

// As text, since the worker's attributes could have any file taken for a binary one.
Result<std::string> Compare(const Git& git, const std::string& range, DiffForm form,
                            const std::string& path) {
  return git.Run({"diff", form == DiffForm::kStat ? "--stat=200" : "--patch", "--text",
                  "--no-color", "--no-ext-diff", "--no-textconv", "--submodule=short",
                  "--ignore-submodules=dirty", range, "--", path.empty() ? "." : path});
}

}  // namespace

Status CheckRemovable(const Path& root, std::string_view branch, const Environment& environment) {
  CORDON_TRY(HoldRemovable(root, branch, environment));
  return {};
}

Status Remove(const Path& root, std::string_view branch, const Environment& environment,
              std::string_view base) {
  return Dismantle(CORDON_TRY(HoldRemovable(root, branch, environment)), root, base);
}

Status RemoveUnused(const Path& root, std::string_view branch, std::string_view base,
                    const Environment& environment) {
  const Idle idle = CORDON_TRY(OpenIdle(root, environment));
  if (idle.repository.branch != branch || idle.repository.commit != base ||
      !CORDON_TRY(StatusOfFiles(idle)).empty()) {
    return Fail("it has changed");
  }
  CORDON_TRY(RefuseUnseenFiles(idle, root));
  return Dismantle(idle, root, base);
}

Result<std::string> DiffSince(const Path& root, const std::string& base, const std::string& tip,
                              DiffForm form, const std::string& path,
                              const Environment& environment) {
  const Result<Idle> idle = HoldIdle(root, environment);
  if (!idle) return Fail("cannot read the worktree {}: {}", root, idle.error().message);
  // New files show only if an index names them. Git replaces an index and never rewrites one, so a
  // link serves as a copy.
  const Path index = idle->repository.git_directory / "cordon-diff-index";
  ::unlink(index.c_str());
  if (::link((idle->repository.git_directory / "index").c_str(), index.c_str()) != 0) {
    return FailErrno("cannot copy the index of {}", root);
  }
  const Git git = idle->here.With("GIT_INDEX_FILE", index).With("GIT_LITERAL_PATHSPECS", "1");
  const auto diff = [&]() -> Result<std::string> {
    const std::string others =
        CORDON_TRY(git.Run({"ls-files", "-z", "--others", "--exclude-standard"}));
    std::string files;
    for (const std::string_view file : RecordsOf(others, '\0')) {
      // A name that ends in a slash is a nested repository, where git must not be run.
      if (!file.ends_with('/')) files.append(file).push_back('\0');
    }
    if (!files.empty()) {
      CORDON_TRY(git.Run(
          {"add", "--intent-to-add", "--sparse", "--pathspec-from-file=-", "--pathspec-file-nul"},
          {.input = files}));
    }
    const std::string committed =
        CORDON_TRY(Compare(git, fmt::format("{}..{}", base, tip), form, path));
    const std::string rest = CORDON_TRY(Compare(git, tip, form, path));
    return rest.empty()
               ? committed
               : fmt::format("{}# Not committed, so a merge leaves this out:\n{}", committed, rest);
  };
  Result<std::string> text = diff();
  ::unlink(index.c_str());
  return text;
}

}  // namespace cordon::worktree
