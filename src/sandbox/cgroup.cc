#include "cgroup.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <string>
#include <vector>

#include "cordon/base/directory.h"
#include "cordon/base/text.h"
#include "kernel.h"

namespace cordon::sandbox {
namespace {

// A cgroup that hands controllers down may hold no processes, so Cordon's own move into this one.
constexpr std::string_view kVacated = "cordon.supervisors";
constexpr std::string_view kPrefix = "cordon.run-";
constexpr int kVacateAttempts = 20;

Result<Path> OwnCgroup() {
  const std::string membership = CORDON_TRY(ReadSetting(AT_FDCWD, "/proc/self/cgroup"));
  // Any other line is a hierarchy of version 1, which then has the controllers.
  if (!membership.starts_with("0::/")) return Fail("this host has no cgroup v2 controllers");
  const Path own("/sys/fs/cgroup" + membership.substr(3));
  return own.filename() == kVacated ? own.parent_path() : own;
}

bool ListsController(const Path& file, std::string_view controller) {
  const std::string listed = ReadSetting(AT_FDCWD, file).value_or("");
  return std::ranges::count(Split(listed, ' '), controller) != 0;
}

bool PidIsFree(std::uint64_t pid) {
  return ::kill(static_cast<pid_t>(pid), 0) != 0 && errno == ESRCH;
}

// 0 for a process that has gone.
std::uint64_t ParentPid(std::uint64_t pid) {
  return NumberAfter(ReadSetting(AT_FDCWD, fmt::format("/proc/{}/status", pid)).value_or(""),
                     "\nPPid:");
}

// This process, or the command that started it, such as `cordon batch`.
std::uint64_t EldestCordon() {
  std::uint64_t eldest = ::getpid();
  std::error_code another;
  while (std::filesystem::equivalent("/proc/self/exe",
                                     fmt::format("/proc/{}/exe", ParentPid(eldest)), another)) {
    eldest = ParentPid(eldest);
  }
  return eldest;
}

bool Descends(std::uint64_t pid, std::uint64_t ancestor) {
  while (pid != 0 && pid != ancestor) pid = ParentPid(pid);
  return pid != 0;
}

// Cordon moves only its own processes, and so only out of a cgroup that was made for it.
Status Vacate(const Path& own) {
  const std::string listed = CORDON_TRY(ReadSetting(AT_FDCWD, own / "cgroup.procs"));
  if (listed.empty()) return {};
  const std::vector<std::string_view> members = Split(listed, '\n');
  const std::uint64_t eldest = EldestCordon();
  for (const std::string_view member : members) {
    // A member from another pid namespace is listed as 0.
    const std::uint64_t pid = NumberAfter(member, "");
    if (!Descends(pid, eldest) && (pid == 0 || !PidIsFree(pid))) {
      return Fail("{} is shared with other processes", own);
    }
  }
  CORDON_TRY(MakeDirectories(own / kVacated, 0755));
  for (const std::string_view member : members) {
    const Status moved = WriteSetting(AT_FDCWD, own / kVacated / "cgroup.procs", member);
    if (!moved && moved.error().code != ESRCH) return Failure(moved.error());
  }
  return {};
}

Status HandDown(const Path& own, const std::vector<std::string>& controllers) {
  std::string request;
  for (const std::string& controller : controllers) {
    if (!ListsController(own / "cgroup.controllers", controller)) {
      return Fail("{} has no {} controller", own, controller);
    }
    if (!ListsController(own / "cgroup.subtree_control", controller)) {
      request += fmt::format("+{} ", controller);
    }
  }
  if (request.empty()) return {};
  if (::access((own / "cgroup.subtree_control").c_str(), W_OK) != 0) {
    return Fail("{} is not delegated", own);
  }
  // A batch may start another run between the listing and the move.
  for (int attempt = 1;; ++attempt) {
    CORDON_TRY(Vacate(own));
    Status handed = WriteSetting(AT_FDCWD, own / "cgroup.subtree_control", request);
    if (handed || handed.error().code != EBUSY || attempt == kVacateAttempts) return handed;
  }
}

// Those of supervisors that were killed. The kernel removes none that holds a process.
void RemoveAbandoned(const Path& own) {
  for (const Path& entry : PathsIn(own)) {
    const std::string name = entry.filename();
    const std::uint64_t maker = name.starts_with(kPrefix) ? NumberAfter(name, kPrefix) : 0;
    if (maker != 0 && PidIsFree(maker)) ::rmdir(entry.c_str());
  }
}

}  // namespace

Result<std::unique_ptr<Cgroup>> Cgroup::Make(const Limits& limits) {
  std::vector<std::string> controllers;
  if (limits.memory) controllers.emplace_back("memory");
  if (limits.processes) controllers.emplace_back("pids");
  const Path own = CORDON_TRY(OwnCgroup());
  CORDON_TRY(HandDown(own, controllers));

  RemoveAbandoned(own);
  std::string path = own / fmt::format("{}{}-XXXXXX", kPrefix, ::getpid());
  if (::mkdtemp(path.data()) == nullptr) return FailErrno("cannot make a cgroup in {}", own);
  auto cgroup = std::make_unique<Cgroup>(path);
  CORDON_TRY(cgroup->Impose(limits));
  return cgroup;
}

Cgroup::~Cgroup() {
  ::rmdir(path_.c_str());
}

Status Cgroup::Impose(const Limits& limits) {
  directory_ = CORDON_TRY(Open(path_, O_RDONLY | O_DIRECTORY));
  if (limits.processes) {
    CORDON_TRY(WriteSetting(fd(), "pids.max", std::to_string(*limits.processes)));
  }
  if (!limits.memory) return {};
  CORDON_TRY(WriteSetting(fd(), "memory.max", std::to_string(*limits.memory)));
  CORDON_TRY(WriteSetting(fd(), "memory.oom.group", "1"));
  // The file is missing on a kernel that does not account for swap.
  const Status no_swap = WriteSetting(fd(), "memory.swap.max", "0");
  return !no_swap && no_swap.error().code == ENOENT ? Status() : no_swap;
}

Result<Attached> Cgroup::ReadBack(const char* file) const {
  const std::string value = CORDON_TRY(ReadSetting(fd(), file));
  return Attached{"cgroup v2", fmt::format("{} is {}", path_ / file, value)};
}

bool Cgroup::RanOutOfMemory() const {
  return NumberAfter(ReadSetting(fd(), "memory.events").value_or(""), "\noom ") != 0;
}

}  // namespace cordon::sandbox
