#include "identity.h"

#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "kernel.h"
#include "mounts.h"
#include "root_only.h"

namespace cordon::sandbox {
namespace {

// In a range that neither distributions, subuid defaults nor systemd hand out. Each run adds its
// pid, so that runs do not share the kernel's per-user quotas.
constexpr uid_t kFirstStranger = 2'000'000'000;

// Shows `owner` as `stranger`, and all other ids as they are: an unmapped group makes a file
// read-only even for its owner.
std::string OwnerMap(std::uint32_t owner, std::uint32_t stranger) {
  std::string map = fmt::format("{} {} 1\n", owner, stranger);
  std::uint32_t from = 0;
  for (const std::uint32_t gap :
       {std::min(owner, stranger), std::max(owner, stranger), UINT32_MAX}) {
    if (gap > from) map += fmt::format("{0} {0} {1}\n", from, gap - from);
    from = gap + 1;
  }
  return map;
}

Status WriteIdMaps(pid_t process, std::string_view uids, std::string_view gids) {
  CORDON_TRY(WriteSetting(AT_FDCWD, fmt::format("/proc/{}/uid_map", process), uids));
  return WriteSetting(AT_FDCWD, fmt::format("/proc/{}/gid_map", process), gids);
}

// A user namespace needs a process to be born in. This one shares our memory, so it is cheap, and
// exits at once: its namespace can be set up and opened until it is reaped.
Result<Fd> MakeOwnerNamespace(Ids owner, Ids stranger) {
  alignas(16) char stack[16 * 1024];
  const pid_t helper = ::clone([](void*) { return 0; }, std::end(stack),
                               CLONE_NEWUSER | CLONE_VM | CLONE_VFORK | CLONE_FILES, nullptr);
  if (helper < 0) return FailErrno("cannot make a user namespace");
  Result<Fd> name_space =
      WriteIdMaps(helper, OwnerMap(owner.uid, stranger.uid), OwnerMap(owner.gid, stranger.gid))
          .and_then([&] { return Open(fmt::format("/proc/{}/ns/user", helper), O_RDONLY); });
  TEMP_FAILURE_RETRY(::waitpid(helper, nullptr, __WALL));
  return name_space;
}

// Whether a directory above `path` lets only root through, and is not the worker's to open up.
bool IsBehindRootsDoor(Path path, const std::vector<Path>& writable) {
  while (path.has_relative_path()) {
    path = path.parent_path();
    struct stat status{};
    if (::stat(path.c_str(), &status) == 0 && status.st_uid == 0 &&
        (status.st_mode & (S_IXGRP | S_IXOTH)) == 0 &&
        std::ranges::none_of(writable, [&](const Path& tree) { return IsWithin(path, tree); })) {
      return true;
    }
  }
  return false;
}

}  // namespace

Identity CallersIdentity() {
  const Ids own{::geteuid(), ::getegid()};
  return {.host = own, .root_caller = own.uid == 0};
}

Identity StrangersIdentity() {
  const uid_t id = kFirstStranger + ::getpid();
  return {.host = {id, id}, .root_caller = true, .stranger = true};
}

Status MapUsersBinds(const Layout& layout, const BindSources& sources, Ids stranger) {
  std::map<std::pair<uid_t, gid_t>, Fd> namespaces;
  for (const auto& [index, source] : sources) {
    const Bind& bind = std::get<Bind>(layout[index].what);
    if (bind.owner != Owner::kUser) continue;
    const Ids owner{source.status.st_uid, source.status.st_gid};
    Fd& name_space = namespaces[{owner.uid, owner.gid}];
    if (!name_space) name_space = CORDON_TRY(MakeOwnerNamespace(owner, stranger));
    const Status mapped = MapOwners(source.tree.get(), name_space.get());
    // In a container, Cordon's own program and the toolchains are on overlayfs, which has no
    // idmapped mounts. To read those, a stranger's rights will do.
    if (!mapped && (bind.access == Access::kWritable || !OpenToStrangers(source.status))) {
      return FailCode(mapped.error().code, fmt::format("cannot idmap {}", bind.source));
    }
  }
  return {};
}

bool WritesAsRootsGroup(const Layout& layout, const BindSources& sources) {
  std::vector<Path> writable;
  std::vector<Path> roots;
  for (const auto& [index, source] : sources) {
    const Bind& bind = std::get<Bind>(layout[index].what);
    if (bind.access != Access::kWritable) continue;
    writable.push_back(bind.source);
    if (source.status.st_gid == 0) roots.push_back(bind.source);
  }
  // Cordon's own binds are always root's, in its private state directory.
  return roots.size() == writable.size() || !std::ranges::all_of(roots, [&](const Path& path) {
           return IsBehindRootsDoor(path, writable);
         });
}

Status CheckRootCanWrite(const Layout& layout, const Error& why_no_stranger) {
  for (const Node& node : layout) {
    const auto* bind = std::get_if<Bind>(&node.what);
    struct stat status{};
    if (bind == nullptr || bind->access != Access::kWritable) continue;
    if (::stat(bind->source.c_str(), &status) != 0) continue;
    if (status.st_uid == 0 || (status.st_mode & S_IWOTH) != 0) continue;
    return Fail(
        "{} belongs to uid {} and there are no idmapped mounts here ({}); run Cordon as "
        "that user, or give the directory to root",
        bind->source, status.st_uid, why_no_stranger.message);
  }
  return {};
}

Status MapStranger(pid_t init, Ids inside, Ids host) {
  return WriteIdMaps(init, fmt::format("{} {} 1", inside.uid, host.uid),
                     fmt::format("{} {} 1", inside.gid, host.gid));
}

Status BecomeStranger(Ids inside) {
  // The C library's wrappers would try to include the supervisor's threads, past or present. The
  // capabilities stay, because uid 0 does not exist in this namespace.
  if (::syscall(SYS_setgroups, 0, nullptr) != 0 ||
      ::syscall(SYS_setresgid, inside.gid, inside.gid, inside.gid) != 0 ||
      ::syscall(SYS_setresuid, inside.uid, inside.uid, inside.uid) != 0) {
    return Failure(ExplainRefusal(FailErrno("cannot give up root's ids").value()));
  }
  return {};
}

}  // namespace cordon::sandbox
