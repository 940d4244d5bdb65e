#include "discover.h"

#include <sys/file.h>

#include <algorithm>
#include <climits>
#include <set>

#include "config.h"
#include "cordon/base/text.h"
#include "lend.h"
#include "places.h"
#include "refs.h"
#include "tree.h"

namespace cordon::worktree {
namespace {

constexpr std::size_t kMaxPointerSize = PATH_MAX + 16;
constexpr std::size_t kMaxObjectDirectories = 32;

Result<Path> RealPath(const Path& path) {
  char resolved[PATH_MAX];
  if (::realpath(path.c_str(), resolved) == nullptr) return FailErrno("cannot find {}", path);
  return Path(resolved);
}

// The path that one of git's pointer files holds.
Result<Path> ReadPointer(Tree& directory, const std::string& name, std::string_view prefix = {}) {
  const std::string text = CORDON_TRY(directory.Read(name, kMaxPointerSize));
  if (!text.starts_with(prefix)) return Fail("{}/{} is malformed", directory.path(), name);
  return directory.path() / Trim(std::string_view(text).substr(prefix.size()));
}

bool LeadsTo(const Result<Path>& path, const Path& expected) {
  return path && (path->lexically_normal() == expected || RealPath(*path) == expected);
}

// A `.git` file is only a claim, which anyone who could write the tree may have made. It counts
// when the git directory, which lies outside the tree, names this tree in return.
Result<Path> ConfirmedCommonDirectory(const Path& root, Tree& git_directory) {
  const Path& path = git_directory.path();
  if (IsWithin(path, root)) {
    return Fail("{}/.git points into its own tree: run from a worktree beside {}", root, path);
  }
  if (IsPrivateGitDirectory(path)) return AlreadyLent(root);
  if (const auto common = ReadPointer(git_directory, "commondir")) {
    Path expected = path.parent_path().parent_path();
    if (RealPath(*common) == expected && !IsWithin(expected, root) &&
        LeadsTo(ReadPointer(git_directory, "gitdir"), root / ".git")) {
      return expected;
    }
    return Fail(
        "{}/.git points to {}, which belongs to another worktree: if this one was moved, "
        "run `git worktree repair`",
        root, path);
  }
  const Config config = CORDON_TRY(LoadRepositoryConfig({path, path}, {}));
  const std::string_view claimed = config.Get("core", "worktree");
  if (!claimed.empty() && RealPath(path / claimed) == root) return path;
  return Fail(
      "{}/.git points to {}, which does not name this worktree: if you made that link, "
      "confirm it with `git config core.worktree {}`",
      root, path, ShellQuote(root.native()));
}

Result<Repository> ReadHead(Tree& git_directory, const Path& common_directory) {
  Repository repository{git_directory.path(), common_directory};
  const std::string head = ReadRefFile(git_directory, "HEAD");
  const std::string target(TargetOf(head));
  Tree common = CORDON_TRY(Tree::At(common_directory));
  if (head.empty() && common.Stat("reftable")) {
    return Fail(
        "{} keeps its refs in a reftable, which Cordon cannot read: convert it with "
        "`git refs migrate --ref-format=files`",
        common_directory);
  }
  if (target.starts_with(kBranchPrefix)) {
    repository.branch = target.substr(kBranchPrefix.size());
    repository.commit = CORDON_TRY(ReadRef(common, target));
  } else {
    repository.commit = head;
  }
  if (!IsObjectId(repository.commit) && (repository.branch.empty() || !repository.commit.empty())) {
    return Fail("{}/HEAD names neither a branch nor a commit", git_directory.path());
  }
  return repository;
}

std::set<std::string> EntryNames(const Path& directory) {
  std::set<std::string> names;
  const auto entries = Tree::At(directory).and_then([](Tree tree) { return tree.List(""); });
  for (const DirectoryEntry& entry : entries.value_or(std::vector<DirectoryEntry>())) {
    names.insert(entry.name);
  }
  return names;
}

}  // namespace

Result<std::optional<Repository>> RepositoryAt(const Path& root) {
  Tree tree = CORDON_TRY(Tree::At(root));
  const std::optional<Stamp> entry = tree.Stat(".git");
  if (!entry) return std::nullopt;
  if (S_ISLNK(entry->mode)) {
    return Fail(
        "{}/.git is a symbolic link, which Cordon does not follow: replace it with the "
        "directory, or use `git worktree add`",
        root);
  }
  if (S_ISDIR(entry->mode)) {
    Tree git_directory = CORDON_TRY(Tree::At(root / ".git"));
    if (!git_directory.Stat("HEAD")) return std::nullopt;  // git passes over it too
    if (git_directory.Stat("commondir")) {
      return Fail("{}/.git/commondir was not made by git: remove it", root);
    }
    return CORDON_TRY(ReadHead(git_directory, git_directory.path()));
  }
  const Path claimed = CORDON_TRY(ReadPointer(tree, ".git", "gitdir: "));
  Tree git_directory =
      CORDON_TRY(RealPath(claimed).and_then([](const Path& path) { return Tree::At(path); }));
  const Path common = CORDON_TRY(ConfirmedCommonDirectory(root, git_directory));
  return CORDON_TRY(ReadHead(git_directory, common));
}

Result<Worktree> Discover(const Path& directory) {
  const Path start = CORDON_TRY(RealPath(directory));
  for (Path root = start; root.has_relative_path(); root = root.parent_path()) {
    if (auto repository = CORDON_TRY(RepositoryAt(root))) return Worktree{root, repository};
    if (root.filename() == ".git") return Fail("{} is inside a git directory", start);
  }
  return Worktree{.root = start};
}

Result<std::vector<Path>> ObjectDirectories(const Repository& repository) {
  std::vector<Path> found = {repository.common_directory / "objects"};
  for (std::size_t i = 0; i < found.size(); ++i) {
    Tree owner = CORDON_TRY(Tree::At(found[i].parent_path()));
    if (found[i].filename() != "objects" || !owner.OpenDirectory("objects") ||
        !owner.Stat("HEAD")) {
      return Fail(
          "{} is not a repository's own object directory, so Cordon will not show it to a "
          "worker: use a plain clone",
          found[i]);
    }
    const std::string list = owner.Read("objects/info/alternates", kMaxConfigSize).value_or("");
    for (const std::string_view line : Split(list, '\n')) {
      if (line.empty() || line.starts_with('#')) continue;
      const auto other = RealPath(found[i] / line);
      if (other && std::ranges::count(found, *other) == 0) found.push_back(*other);
      if (found.size() > kMaxObjectDirectories) return Fail("{} has too many alternates", found[0]);
    }
  }
  return found;
}

std::vector<Path> GitDirectoriesOf(const Path& common_directory) {
  std::vector<Path> found = {common_directory};
  std::error_code absent;
  for (const auto& entry :
       std::filesystem::directory_iterator(common_directory / "worktrees", absent)) {
    found.push_back(entry.path());
  }
  return found;
}

std::optional<std::string> RelativeTo(const Path& root, const Path& path) {
  std::string normal = path.lexically_normal();
  if (normal.ends_with('/')) normal.pop_back();
  if (!IsWithin(normal, root)) return std::nullopt;
  return normal.substr(std::min(normal.size(), root.native().size() + 1));
}

std::vector<Path> Relatives(const Worktree& worktree) {
  if (!worktree.repository) return {};
  const Path& common = worktree.repository->common_directory;
  const Path made = WorktreesDirectoryOf(*worktree.repository);
  bool any_made = false;
  std::optional<std::set<std::string>> made_names;
  std::vector<Path> relatives = {common};
  for (const Path& git_directory : GitDirectoriesOf(common)) {
    if (git_directory == worktree.repository->git_directory) continue;
    // A task's entry has the name of its directory, so one listing spares reading each of them.
    const std::string name = NameOf(git_directory.native());
    if (git_directory != common && name.starts_with("cordon-")) {
      if (!made_names) made_names = EntryNames(made);
      if (made_names->contains(name)) {
        any_made = true;
        continue;
      }
    }
    Path dot_git = common;
    if (git_directory != common) {
      dot_git = git_directory / Trim(ReadUserFile(git_directory / "gitdir").value_or(""));
    }
    if (dot_git.filename() != ".git") continue;
    Path root = dot_git.lexically_normal().parent_path();
    // Those that Cordon made count as one, so that a thousand cost later steps no more than one.
    if (IsWithin(root, made)) {
      any_made = true;
    } else {
      relatives.push_back(std::move(root));
    }
  }
  if (any_made) relatives.push_back(made);
  return relatives;
}

Result<Fd> Lock(const Worktree& worktree) {
  // No worker can open the real git directory, so none can hold this lock against the user.
  const Path& path = worktree.repository ? worktree.repository->git_directory : worktree.root;
  Fd directory = CORDON_TRY(Open(path, O_RDONLY | O_DIRECTORY));
  if (::flock(directory.get(), LOCK_EX | LOCK_NB) == 0) return directory;
  if (errno != EWOULDBLOCK) return FailErrno("cannot lock {}", path);
  return Failure(Error{fmt::format("another run is already working in {}: wait for it, use "
                                   "--new-worktree BRANCH, or make this one read-only with "
                                   "[worktree] writable = []",
                                   worktree.root),
                       EWOULDBLOCK});
}

}  // namespace cordon::worktree
