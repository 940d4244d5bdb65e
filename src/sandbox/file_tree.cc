#include "file_tree.h"

#include <linux/openat2.h>
#include <sys/mount.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include "kernel.h"
#include "mounts.h"

namespace cordon::sandbox {
namespace {

// The worker inherits the caller's, so it is put back.
class NoUmask {
 public:
  NoUmask() = default;
  NoUmask(const NoUmask&) = delete;
  NoUmask& operator=(const NoUmask&) = delete;
  ~NoUmask() { ::umask(callers_); }

 private:
  mode_t callers_ = ::umask(0);
};

// Everything is created by its path in the store, where nothing of the host's is ever mounted. So
// no link of the repository's is followed, and no mount point is made on the host. The store has
// the skeleton in `root`, a directory or file for each node that needs one, named by the node's
// index, and the tree under construction on `new`.
class TreeBuilder {
 public:
  TreeBuilder(FileTree& tree, const Layout& layout, const BindSources& sources)
      : tree_(tree), layout_(layout), sources_(sources), index_(tree.placed) {}

  Status Build() {
    for (; index_ < layout_.size(); ++index_) {
      const Status placed = std::visit([&](const auto& what) { return Place(what); }, node().what);
      if (!placed) {
        return Failure(
            Error{fmt::format("cannot set up {}: {}", node().target, placed.error().message),
                  placed.error().code});
      }
    }
    tree_.placed = index_;
    return {};
  }

 private:
  Status Place(const Passage& passage) {
    if (!OnOwnGround()) return Fail("a socket cannot be made in a directory of the host's");
    CORDON_TRY(StoreDirectory(InPlace()));
    return passage.pinned ? Cover(CORDON_TRY(CloneTree(store(), InPlace()))) : Status();
  }

  Status Place(const Scratch& scratch) {
    CORDON_TRY(StoreDirectory(Aside(), scratch.mode));
    return Mount(CORDON_TRY(CloneTree(store(), Aside())), S_IFDIR);
  }

  Status Place(const ProcFs&) { return Mount(tree_.proc, S_IFDIR); }

  Status Place(const PtyFs&) {
    return Mount(CORDON_TRY(MakeFilesystem("devpts", {{"ptmxmode", "0666"}, {"mode", "0620"}},
                                           MOUNT_ATTR_NOSUID | MOUNT_ATTR_NOEXEC)),
                 S_IFDIR);
  }

  Status Place(const Bind&) {
    const BindSource& source = sources_.at(index_);
    return Mount(source.tree, source.status.st_mode);
  }

  Status Place(const Generated& file) {
    const std::string path = OnOwnGround() ? InPlace() : Aside();
    const Fd fd = CORDON_TRY(OpenAt(store(), path, O_WRONLY | O_CREAT | O_EXCL, file.mode));
    CORDON_TRY(WriteAll(fd.get(), file.content));
    const bool in_scratch = node().base && layout_[*node().base].Is<Scratch>();
    const bool needs_mount = in_scratch ? file.access == Access::kReadOnly : !OnOwnGround();
    return needs_mount ? Cover(CORDON_TRY(ReadOnlyClone(path))) : Status();
  }

  Status Place(const Symlink& link) {
    if (!OnOwnGround()) return Fail("a link cannot be made in a directory of the host's");
    if (::symlinkat(link.destination.c_str(), store(), InPlace().c_str()) != 0) {
      return FailErrno("symlink");
    }
    return {};
  }

  Status Place(const Mask&) { return Conceal(0755); }
  Status Place(const Seal&) { return Conceal(0111); }

  Status Conceal(mode_t mode) {
    if (OnOwnGround()) {
      // Nothing of the host's shows here, but other nodes may lie below.
      CORDON_TRY(StoreDirectory(Aside()));
      const auto below = [&](const Node& other) { return other.base == index_; };
      if (std::ranges::none_of(layout_, below)) return {};
      return Mount(CORDON_TRY(ReadOnlyClone(Aside())), S_IFDIR);
    }
    const Result<Fd> place = FindPlace();
    if (!place) {
      // A closed directory of the system's stays closed. The worker could open one of the user's.
      const int code = place.error().code;
      const bool out_of_reach = code == ENOENT || (code == EACCES && !AmongUsersFiles());
      return out_of_reach ? Status() : Failure(place.error());
    }
    const bool directory = S_ISDIR(CORDON_TRY(StatusOf(place->get())).st_mode);
    CORDON_TRY(directory ? StoreDirectory(Aside(), mode) : StoreFile(Aside(), mode & 0444));
    if (layout_[*node().base].Is<Bind>()) tree_.masks.push_back(index_);
    return AttachTree(CORDON_TRY(ReadOnlyClone(Aside())).get(), place->get());
  }

  Status Mount(const Fd& tree, mode_t type) {
    if (OnOwnGround()) {
      CORDON_TRY(S_ISDIR(type) ? StoreDirectory(InPlace()) : StoreFile(InPlace(), 0444));
    }
    return Cover(tree);
  }

  Status Cover(const Fd& tree) const {
    return AttachTree(tree.get(), CORDON_TRY(FindPlace()).get());
  }

  // A link at the target itself is covered. Links above it count only if the user's files, and so
  // the repository's, have no say in them.
  Result<Fd> FindPlace() const {
    const std::uint64_t links = AmongUsersFiles() ? RESOLVE_NO_SYMLINKS : RESOLVE_NO_MAGICLINKS;
    return Locate(tree_.root.get(), node().target, RESOLVE_IN_ROOT | links, O_NOFOLLOW);
  }

  bool AmongUsersFiles() const {
    for (auto above = node().base; above; above = layout_[*above].base) {
      const auto* bind = std::get_if<Bind>(&layout_[*above].what);
      if (bind != nullptr && bind->owner == Owner::kUser) return true;
    }
    return false;
  }

  Result<Fd> ReadOnlyClone(const std::string& path) const {
    Fd tree = CORDON_TRY(CloneTree(store(), path));
    CORDON_TRY(MakeMountReadOnly(tree.get()));
    return tree;
  }

  Status StoreDirectory(const std::string& path, mode_t mode = 0755) const {
    if (::mkdirat(store(), path.c_str(), mode) != 0) return FailErrno("mkdir");
    return {};
  }

  Status StoreFile(const std::string& path, mode_t mode) const {
    if (::mknodat(store(), path.c_str(), S_IFREG | mode, 0) != 0) return FailErrno("mknod");
    return {};
  }

  bool OnOwnGround() const { return !node().base || layout_[*node().base].Own(); }

  // The path in the store that shows at the node's target, when it is on Cordon's own ground.
  std::string InPlace() const {
    const std::string& target = node().target.native();
    if (!node().base) return "root" + target;
    const std::size_t base = *node().base;
    return std::to_string(base) + target.substr(layout_[base].target.native().size());
  }

  std::string Aside() const { return std::to_string(index_); }
  const Node& node() const { return layout_[index_]; }
  int store() const { return tree_.store.get(); }

  FileTree& tree_;
  const Layout& layout_;
  const BindSources& sources_;
  std::size_t index_;
};

}  // namespace

Result<Fd> MakeStore(std::uint64_t size) {
  if (size == 0) return Fail("the scratch limit must be more than 0");  // tmpfs: no limit
  return MakeFilesystem("tmpfs", {{"size", std::to_string(size)}},
                        MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV);
}

// Only an attached mount can be cloned. The store goes where no bind has its source.
Result<FileTree> FileTree::Begin(Fd store, Fd proc) {
  CORDON_TRY(AttachTree(store.get(), CORDON_TRY(Open("/proc", O_PATH)).get()));
  const NoUmask exact_modes;
  for (const char* name : {"root", "new"}) {
    if (::mkdirat(store.get(), name, 0755) != 0) return FailErrno("mkdir");
  }
  Fd root = CORDON_TRY(CloneTree(store.get(), "root"));
  CORDON_TRY(AttachTree(root.get(), CORDON_TRY(OpenAt(store.get(), "new", O_PATH)).get()));
  return FileTree{std::move(store), std::move(proc), std::move(root)};
}

Status FileTree::Grow(const Layout& layout, const BindSources& sources) {
  const NoUmask exact_modes;
  return TreeBuilder(*this, layout, sources).Build();
}

}  // namespace cordon::sandbox
