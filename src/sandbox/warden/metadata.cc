#include "warden/metadata.h"

#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <utime.h>

#include <algorithm>
#include <array>

#include "kernel.h"

namespace cordon::sandbox::warden {
namespace {

// How a call's first arguments name the file.
enum class Naming { kPath, kLink, kDescriptor, kDirectoryAndPath };

// Makes the change to the file at `name`. Its own arguments start at `first`.
using Change = Result<Reply> (*)(const Call& call, int first, const char* name);

Result<Reply> ChangeMode(const Call& call, int first, const char* name) {
  return OutcomeOf(::chmod(name, call.integer(first)));
}

Result<Reply> ChangeOwner(const Call& call, int first, const char* name) {
  // A set-group-ID program could lend another of the user's groups to whoever runs it.
  const auto group = static_cast<gid_t>(call.integer(first + 1));
  struct stat status{};
  if (call.integer(first + 1) != -1 && group != ::getegid() &&
      (::stat(name, &status) != 0 || group != status.st_gid)) {
    return Errno(EPERM);
  }
  return OutcomeOf(::chown(name, call.integer(first), group));
}

Result<Reply> ChangeSize(const Call& call, int first, const char* name) {
  return OutcomeOf(::truncate(name, static_cast<off_t>(call.argument(first))));
}

template <typename Times, typename Apply>
Result<Reply> ChangeTimes(const Call& call, int first, const char* name, Apply apply) {
  // The worker's own sockets are known by their times.
  if (struct stat status{}; ::stat(name, &status) == 0 && S_ISSOCK(status.st_mode)) return Reply{};
  if (call.argument(first) == 0) return OutcomeOf(::utimensat(AT_FDCWD, name, nullptr, 0));
  return OutcomeOf(apply(CORDON_TRY(call.Value<Times>(first))));
}

Result<Reply> ChangeNanoseconds(const Call& call, int first, const char* name) {
  return ChangeTimes<std::array<timespec, 2>>(call, first, name, [&](const auto& times) {
    return ::utimensat(AT_FDCWD, name, times.data(), 0);
  });
}

#ifdef SYS_utime
Result<Reply> ChangeMicroseconds(const Call& call, int first, const char* name) {
  return ChangeTimes<std::array<timeval, 2>>(
      call, first, name, [&](const auto& times) { return ::utimes(name, times.data()); });
}

Result<Reply> ChangeSeconds(const Call& call, int first, const char* name) {
  return ChangeTimes<utimbuf>(call, first, name,
                              [&](const auto& times) { return ::utime(name, &times); });
}
#endif

Result<Reply> SetAttribute(const Call& call, int first, const char* name) {
  if (call.argument(first + 2) > XATTR_SIZE_MAX) return Errno(E2BIG);
  const std::string key = CORDON_TRY(call.Text(first));
  const std::string value = CORDON_TRY(call.Bytes(first + 1, call.argument(first + 2)));
  return OutcomeOf(
      ::setxattr(name, key.c_str(), value.data(), value.size(), call.integer(first + 3)));
}

Result<Reply> RemoveAttribute(const Call& call, int first, const char* name) {
  const std::string key = CORDON_TRY(call.Text(first));
  return OutcomeOf(::removexattr(name, key.c_str()));
}

struct MetadataCall {
  int number;
  Naming naming;
  Change change;
  int flags_argument = -1;
};

constexpr MetadataCall kMetadataCalls[] = {
    {SYS_fchmod, Naming::kDescriptor, ChangeMode},
    {SYS_fchmodat, Naming::kDirectoryAndPath, ChangeMode},
    {SYS_fchown, Naming::kDescriptor, ChangeOwner},
    {SYS_fchownat, Naming::kDirectoryAndPath, ChangeOwner, 4},
    {SYS_truncate, Naming::kPath, ChangeSize},
    {SYS_utimensat, Naming::kDirectoryAndPath, ChangeNanoseconds, 3},
    {SYS_setxattr, Naming::kPath, SetAttribute},
    {SYS_lsetxattr, Naming::kLink, SetAttribute},
    {SYS_fsetxattr, Naming::kDescriptor, SetAttribute},
    {SYS_removexattr, Naming::kPath, RemoveAttribute},
    {SYS_lremovexattr, Naming::kLink, RemoveAttribute},
    {SYS_fremovexattr, Naming::kDescriptor, RemoveAttribute},
#ifdef SYS_utime  // arm64 has none of the older calls
    {SYS_chmod, Naming::kPath, ChangeMode},
    {SYS_chown, Naming::kPath, ChangeOwner},
    {SYS_lchown, Naming::kLink, ChangeOwner},
    {SYS_utime, Naming::kPath, ChangeSeconds},
    {SYS_utimes, Naming::kPath, ChangeMicroseconds},
    {SYS_futimesat, Naming::kDirectoryAndPath, ChangeMicroseconds},
#endif
};

Result<Fd> FindSubject(const Call& call, const MetadataCall& form) {
  if (form.naming == Naming::kPath || form.naming == Naming::kLink) {
    return call.Find(AT_FDCWD, CORDON_TRY(call.Text(0)),
                     form.naming == Naming::kLink ? AT_SYMLINK_NOFOLLOW : 0);
  }
  // With no path, the calls that set times mean the descriptor itself.
  if (form.naming == Naming::kDescriptor || call.argument(1) == 0) {
    return call.Find(call.integer(0), "", AT_EMPTY_PATH);
  }
  return call.Find(call.integer(0), CORDON_TRY(call.Text(1)),
                   form.flags_argument < 0 ? 0 : call.integer(form.flags_argument));
}

// Landlock keeps the worker from moving or linking a file into these places from outside.
Result<bool> MayBeChanged(int file, std::span<const Path> writable) {
  const Path path = CORDON_TRY(PathOf(file));
  // A pipe or a file in memory has no name by which it could matter to anyone else.
  if (path.native().starts_with("pipe:") ||
      (path.native().starts_with("/memfd:") && CORDON_TRY(StatusOf(file)).st_nlink == 0)) {
    return true;
  }
  return std::ranges::any_of(writable, [&](const Path& tree) { return IsWithin(path, tree); });
}

}  // namespace

Result<Reply> ServeMetadataCall(const Call& call, std::span<const Path> writable) {
  const auto* form = std::ranges::find(kMetadataCalls, call.number(), &MetadataCall::number);
  if (form == std::end(kMetadataCalls)) return Errno(ENOSYS);
  const Fd file = CORDON_TRY(FindSubject(call, *form));
  if (!CORDON_TRY(MayBeChanged(file.get(), writable))) return Errno(EACCES);
  // This name leads to the very file that was opened, even to a symbolic link, and no further.
  return form->change(call, form->naming == Naming::kDirectoryAndPath ? 2 : 1,
                      NameOfOwn(file.get()).c_str());
}

}  // namespace cordon::sandbox::warden
