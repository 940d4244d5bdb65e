#include "mounts.h"

#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cordon/sandbox/kernel_support.h"
#include "kernel.h"

namespace cordon::sandbox {
namespace {

Status SetMountAttributes(int mount, unsigned flags, mount_attr attributes) {
  if (::mount_setattr(mount, "", AT_EMPTY_PATH | flags, &attributes, sizeof attributes) != 0) {
    const Failure failure = FailErrno("mount_setattr");
    // The last of the mount calls to reach Linux, and gVisor.
    return failure.value().code == ENOSYS ? WithFix(failure.value(), FixForMissingCall()) : failure;
  }
  return {};
}

}  // namespace

Result<Fd> MakeFilesystem(const char* type, std::initializer_list<MountOption> options,
                          unsigned attributes) {
  const Fd context(::fsopen(type, FSOPEN_CLOEXEC));
  if (!context) return FailErrno("cannot mount a {}", type);
  for (const auto& [key, value] : options) {
    if (::fsconfig(context.get(), FSCONFIG_SET_STRING, key, value.c_str(), 0) != 0) {
      return FailErrno("cannot mount a {} with {}={}", type, key, value);
    }
  }
  if (::fsconfig(context.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) != 0) {
    return FailErrno("cannot mount a {}", type);
  }
  Fd mount(::fsmount(context.get(), FSMOUNT_CLOEXEC, attributes));
  if (!mount) return FailErrno("cannot mount a {}", type);
  return mount;
}

Result<Fd> CloneTree(int directory, const Path& path) {
  Fd tree(::open_tree(directory, path.c_str(),
                      OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE | AT_EMPTY_PATH));
  if (!tree) return FailErrno("open_tree");
  return tree;
}

Status RestrictTree(int tree, std::uint64_t attributes) {
  return SetMountAttributes(tree, AT_RECURSIVE,
                            {.attr_set = attributes, .propagation = MS_PRIVATE});
}

Status MapOwners(int tree, int user_namespace) {
  return SetMountAttributes(
      tree, AT_RECURSIVE,
      {.attr_set = MOUNT_ATTR_IDMAP, .userns_fd = static_cast<std::uint64_t>(user_namespace)});
}

Status AttachTree(int tree, int place) {
  if (::move_mount(tree, "", place, "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) != 0) {
    return FailErrno("move_mount");
  }
  return {};
}

Status MakeMountReadOnly(int mount) {
  return SetMountAttributes(mount, 0, {.attr_set = MOUNT_ATTR_RDONLY});
}

Status PivotInto(int mount) {
  // This stacks the old root on the new one, so it needs no directory to be put in.
  if (::fchdir(mount) != 0 || ::syscall(SYS_pivot_root, ".", ".") != 0) {
    return FailErrno("cannot change the root, as happens in a chroot or an initramfs");
  }
  if (::umount2(".", MNT_DETACH) != 0) return FailErrno("cannot detach the host's root");
  return {};
}

}  // namespace cordon::sandbox
