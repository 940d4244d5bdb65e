#include "cgroup.h"

#include <unistd.h>

#include <algorithm>
#include <string>
#include <vector>

#include "cordon/base/text.h"
#include "kernel.h"

namespace cordon::sandbox {
namespace {

Result<Path> OwnCgroup() {
  const std::string membership = CORDON_TRY(ReadSetting(AT_FDCWD, "/proc/self/cgroup"));
  // Any other line is a hierarchy of version 1, which then has the controllers.
  if (!membership.starts_with("0::/")) return Fail("this host has no cgroup v2 controllers");
  return Path("/sys/fs/cgroup" + membership.substr(3));
}

bool ListsController(const Path& file, std::string_view controller) {
  const std::string listed = ReadSetting(AT_FDCWD, file).value_or("");
  return std::ranges::count(Split(listed, ' '), controller) != 0;
}

// A cgroup that hands controllers down may hold no processes. Cordon moves only its own, and so
// only out of a cgroup that was made for it.
Status Vacate(const Path& own) {
  const std::string self = std::to_string(::getpid());
  const std::string listed = CORDON_TRY(ReadSetting(AT_FDCWD, own / "cgroup.procs"));
  const std::vector<std::string_view> members = Split(listed, '\n');
  for (const std::string_view member : members) {
    const std::string status =
        ReadSetting(AT_FDCWD, fmt::format("/proc/{}/status", member)).value_or("");
    if (member != self && std::to_string(NumberAfter(status, "\nPPid:")) != self) {
      return Fail("{} is shared with other processes", own);
    }
  }
  CORDON_TRY(MakeDirectories(own / "supervisor", 0755));
  for (const std::string_view member : members) {
    CORDON_TRY(WriteSetting(AT_FDCWD, own / "supervisor/cgroup.procs", member));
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
  CORDON_TRY(Vacate(own));
  return WriteSetting(AT_FDCWD, own / "cgroup.subtree_control", request);
}

}  // namespace

Result<std::unique_ptr<Cgroup>> Cgroup::Make(const Limits& limits) {
  std::vector<std::string> controllers;
  if (limits.memory) controllers.emplace_back("memory");
  if (limits.processes) controllers.emplace_back("pids");
  const Path own = CORDON_TRY(OwnCgroup());
  CORDON_TRY(HandDown(own, controllers));

  std::string path = own / "cordon-XXXXXX";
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
    CORDON_TRY(WriteSetting(fd(), "pids.max", std::to_string(*limits.processes + 1)));  // pid 1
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
