#include "lend.h"

#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>

#include "blueprint.h"
#include "cordon/base/directory.h"
#include "cordon/base/text.h"
#include "cordon/worktree/view.h"
#include "git.h"
#include "sweep.h"

namespace cordon::worktree {
namespace {

// A link in the state directory, named like the run, to the tree that the run has been lent.
Path MarkOf(const Path& run_directory) {
  return run_directory.parent_path().parent_path() / "lent" / run_directory.filename();
}

// The `.git` file that leads to a checkout's private git directory. Empty for any other path.
std::string PointerFor(const std::string& path, const Manifest& manifest, const Store& store) {
  const auto checkout = std::ranges::find(manifest.checkouts, ParentOf(path), &Checkout::path);
  if (NameOf(path) != ".git" || checkout == manifest.checkouts.end()) return {};
  return fmt::format("gitdir: {}\n", store.view(checkout - manifest.checkouts.begin()));
}

// A `.git` file can be made anew, by `git worktree repair`.
bool IsIrreplaceable(const std::string& path, const Stamp& stamp) {
  return NameOf(path) != ".git" || !S_ISREG(stamp.mode);
}

Status RemoveEntry(const Path& path) {
  if (::unlink(path.c_str()) == 0 || errno == ENOENT) return {};
  return RemoveTree(path);
}

// With owners where that is allowed, and with times, by which git judges whether an index is fresh.
Status CopyEntry(const Path& from, const Path& to) {
  struct stat status{};
  if (::lstat(from.c_str(), &status) != 0) return FailErrno("cannot examine {}", from);
  std::error_code error;
  if (S_ISDIR(status.st_mode)) {
    CORDON_TRY(MakeDirectories(to));
    for (const Path& entry : PathsIn(from, error)) {
      CORDON_TRY(CopyEntry(entry, to / entry.filename()));
    }
  } else {
    std::filesystem::copy(from, to, std::filesystem::copy_options::copy_symlinks, error);
  }
  if (error) return FailCode(error.value(), fmt::format("cannot copy {} to {}", from, to));
  const timespec times[] = {status.st_atim, status.st_mtim};
  if ((::lchown(to.c_str(), status.st_uid, status.st_gid) != 0 && errno != EPERM) ||
      (S_ISDIR(status.st_mode) && ::chmod(to.c_str(), status.st_mode & ALLPERMS) != 0) ||
      ::utimensat(AT_FDCWD, to.c_str(), times, AT_SYMLINK_NOFOLLOW) != 0) {
    return FailErrno("cannot copy {} to {}", from, to);
  }
  return {};
}

// At any moment, one of the two names holds all of it. `durable` makes that so on the disk too.
Status MoveWhole(const Path& from, const Path& to, bool durable) {
  if (::rename(from.c_str(), to.c_str()) == 0) return {};
  if (errno != EXDEV) return FailErrno("cannot move {} to {}", from, to);
  const Path arriving = Path(to) += ".cordon-arriving";
  const Path leaving = Path(from) += ".cordon-leaving";
  CORDON_TRY(RemoveEntry(arriving));
  CORDON_TRY(RemoveEntry(leaving));
  if (Status copied = CopyEntry(from, arriving); !copied) {
    std::ignore = RemoveEntry(arriving);
    return copied;
  }
  const Fd place = CORDON_TRY(Open(to.parent_path(), O_RDONLY | O_DIRECTORY));
  if ((durable && ::syncfs(place.get()) != 0) || ::rename(arriving.c_str(), to.c_str()) != 0 ||
      (durable && ::fsync(place.get()) != 0)) {
    return FailErrno("cannot move {} to {}", from, to);
  }
  // overlayfs cannot rename a directory that came with the image.
  return RemoveEntry(::rename(from.c_str(), leaving.c_str()) == 0 ? leaving : from);
}

Status TakeBackOne(Tree& tree, std::size_t index, const Manifest& manifest, const Store& store,
                   Report& report) {
  const std::string& path = manifest.moved[index];
  const Result<Fd> held = Open(store.moved(index), O_PATH | O_NOFOLLOW);
  if (!held) return held.error().code == ENOENT ? Status() : Failure(held.error());
  const bool irreplaceable = IsIrreplaceable(path, StampOf(held->get()));
  // The worker removed the submodule.
  if (!irreplaceable && !tree.Stat(ParentOf(path))) return {};
  const std::string pointer = PointerFor(path, manifest, store);
  if (pointer.empty() || tree.Read(path, PATH_MAX) != pointer) {
    CORDON_TRY(ClearTheWay(tree, path, store, report));
  }
  const Fd parent = CORDON_TRY(tree.MakeDirectory(ParentOf(path)));
  ::unlinkat(parent.get(), NameOf(path).c_str(), 0);
  return MoveWhole(store.moved(index), tree.path() / path, irreplaceable);
}

}  // namespace

Path PlaceDuringRun(const Path& path, const Manifest& manifest, const Store& store) {
  for (std::size_t i = 0; i < manifest.moved.size(); ++i) {
    const Path top = manifest.root / manifest.moved[i];
    if (IsWithin(path, top)) return store.moved(i) / path.lexically_relative(top);
  }
  return path;
}

Failure AlreadyLent(const Path& root) {
  return Failure(Error{fmt::format("another run is already working in {}: wait for it, or start "
                                   "from the main checkout with --new-worktree BRANCH",
                                   root),
                       EWOULDBLOCK});
}

bool IsPrivateGitDirectory(const Path& path) {
  const Store store(journal::Run{.directory = path.parent_path().parent_path()});
  return path.parent_path() == store.directory && ::access(store.manifest().c_str(), F_OK) == 0;
}

Status CheckNotLent(const Path& root, const journal::Run& run) {
  std::error_code absent;
  for (const auto& mark :
       std::filesystem::directory_iterator(MarkOf(run.directory).parent_path(), absent)) {
    const Path lent = std::filesystem::read_symlink(mark, absent);
    const Store store(
        journal::Run{.directory = run.directory.parent_path() / mark.path().filename()});
    if (!absent && (IsWithin(root, lent) || IsWithin(lent, root)) &&
        IsPrivateGitDirectory(store.view(0))) {
      return AlreadyLent(lent);
    }
  }
  return {};
}

Status Lend(const View& view) {
  const Manifest& manifest = view.blueprint->manifest;
  if (view.needs_linked_worktree) return Fail("{} is not a linked worktree", manifest.root);
  const Store store(view.run);
  if (manifest.moved.empty()) return {};
  const Path mark = MarkOf(view.run.directory);
  CORDON_TRY(MakeDirectories(mark.parent_path()));
  if (::symlink(manifest.root.c_str(), mark.c_str()) != 0) return FailErrno("cannot make {}", mark);
  Tree tree = CORDON_TRY(Tree::At(manifest.root));
  for (std::size_t i = 0; i < manifest.moved.size(); ++i) {
    const std::string& path = manifest.moved[i];
    const std::optional<Stamp> stamp = tree.Stat(path);
    if (!stamp) return Fail("{}/{} has gone", manifest.root, path);
    const bool irreplaceable = IsIrreplaceable(path, *stamp);
    if (irreplaceable) CORDON_TRY(SyncView(view));
    CORDON_TRY(MoveWhole(manifest.root / path, store.moved(i), irreplaceable));
    const std::string pointer = PointerFor(path, manifest, store);
    if (!pointer.empty()) CORDON_TRY(tree.Create(path, S_IFREG | 0644, pointer));
  }
  return {};
}

Status TakeBack(Manifest& manifest, const Store& store, Report& report) {
  if (manifest.moved.empty()) return {};
  Tree tree = CORDON_TRY(Tree::At(manifest.root, Tree::Modes::kOverride));
  bool complete = true;
  for (std::size_t i = 0; i < manifest.moved.size(); ++i) {
    complete &= report.Check(TakeBackOne(tree, i, manifest, store, report));
  }
  if (!complete) return Fail("what was moved out of {} is not all back", manifest.root);
  ::unlink(MarkOf(store.directory.parent_path()).c_str());
  // What came back from another file system is a copy.
  bool copied = false;
  for (Checkout& checkout : manifest.checkouts) {
    if (PlaceDuringRun(checkout.git_directory, manifest, store) == checkout.git_directory) continue;
    const std::uint64_t inode =
        StampOf(CORDON_TRY(Open(checkout.git_directory, O_PATH)).get()).inode;
    copied |= std::exchange(checkout.inode, inode) != inode;
  }
  manifest.moved.clear();
  return copied ? SaveManifest(manifest, store) : Status();
}

Result<bool> IsCommitted(const Worktree& worktree, const Environment& environment,
                         const std::vector<Path>& untrusted) {
  const Repository& repository = *worktree.repository;
  if (repository.commit.empty()) return false;
  const Git git = Git::ForUser(worktree.root, environment, untrusted)
                      .As(OtherOwnerOf(repository.common_directory))
                      .With("GIT_OPTIONAL_LOCKS", "0");
  return CORDON_TRY(git.Run({"status", "--porcelain", "--untracked-files=normal",
                             "--ignore-submodules=dirty"}))
      .empty();
}

}  // namespace cordon::worktree
