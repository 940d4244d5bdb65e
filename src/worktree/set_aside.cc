#include "set_aside.h"

#include <unistd.h>

#include <climits>
#include <cstdio>

namespace cordon::worktree {
namespace {

// A sparse file can be any size at no cost to the worker that made it.
constexpr std::uint64_t kMaxCopiedSize = 1 << 20;

// Its own path where that is free, and otherwise a name at the top.
std::string FreePlace(Tree& shelf, const std::string& path, const Stamp& stamp) {
  const bool fits = shelf.path().native().size() + path.size() + 1 < PATH_MAX;
  if (fits && shelf.MakeDirectory(ParentOf(path)) && !shelf.Stat(path)) return path;
  for (std::uint64_t number = stamp.inode;; ++number) {
    std::string name = fmt::format("{}-{:.100}", number, NameOf(path));
    if (!shelf.Stat(name)) return name;
  }
}

Result<Path> MoveToShelf(Tree& tree, int parent, const std::string& path, const Stamp& stamp,
                         const Store& store) {
  CORDON_TRY(MakeDirectories(store.set_aside));
  Tree shelf = CORDON_TRY(Tree::At(store.set_aside));
  const std::string place = FreePlace(shelf, path, stamp);
  Path destination = store.set_aside / place;
  const std::string name = NameOf(path);
  if (::renameat(parent, name.c_str(), AT_FDCWD, destination.c_str()) == 0) return destination;
  if (errno != EXDEV || stamp.size > kMaxCopiedSize) return FailErrno("cannot move {}", path);
  const std::string content =
      CORDON_TRY(S_ISLNK(stamp.mode) ? tree.ReadLink(path) : tree.Read(path, kMaxCopiedSize));
  CORDON_TRY(shelf.Create(place, stamp.mode | S_IRUSR, content));
  if (::unlinkat(parent, name.c_str(), 0) != 0) return FailErrno("cannot remove {}", path);
  return destination;
}

// For what cannot leave its file system: a name that no tool looks for, and no permissions.
Result<Path> DisableInPlace(Tree& tree, int parent, const std::string& path, const Stamp& stamp) {
  const Fd root = CORDON_TRY(tree.OpenDirectoryToChange(""));
  std::string name = fmt::format("cordon-set-aside-{}", stamp.inode);
  for (int number = 2; tree.Stat(name); ++number) {
    name = fmt::format("cordon-set-aside-{}-{}", stamp.inode, number);
  }
  if (::renameat(parent, NameOf(path).c_str(), root.get(), name.c_str()) != 0) {
    return FailErrno("cannot set {} aside: remove it before you use this worktree", path);
  }
  if (S_ISDIR(stamp.mode) && ::fchmodat(root.get(), name.c_str(), 0, 0) != 0) {
    return FailErrno("cannot close {}", name);
  }
  return tree.path() / name;
}

}  // namespace

Result<Path> SaveAside(const std::string& path, const SavedFile& file, const Store& store) {
  CORDON_TRY(MakeDirectories(store.set_aside));
  Tree shelf = CORDON_TRY(Tree::At(store.set_aside));
  const std::string place = FreePlace(shelf, path, file.stamp);
  CORDON_TRY(shelf.Create(place, file.stamp.mode | S_IRUSR, file.content));
  return store.set_aside / place;
}

Result<Path> SetAside(Tree& tree, const std::string& path, const Store& store) {
  const std::optional<Stamp> stamp = tree.Stat(path);
  if (!stamp) return Fail("{} has gone", path);
  const Fd parent = CORDON_TRY(tree.OpenDirectoryToChange(ParentOf(path)));
  // Moving a directory changes its ".." entry.
  if (S_ISDIR(stamp->mode)) CORDON_TRY(tree.OpenDirectoryToChange(path));
  auto moved = MoveToShelf(tree, parent.get(), path, *stamp, store);
  return moved ? std::move(moved) : DisableInPlace(tree, parent.get(), path, *stamp);
}

}  // namespace cordon::worktree
