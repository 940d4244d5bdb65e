#include "warden/stand_ins.h"

#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "cordon/base/names.h"
#include "kernel.h"
#include "root_only.h"
#include "warden/family.h"

namespace cordon::sandbox::warden {
namespace {

// What programs ask of the machine. The rest tells of its other processes, keys and devices.
constexpr auto kPublicInProc =
    Names("cpuinfo", "meminfo", "stat", "uptime", "loadavg", "version", "filesystems", "cgroups",
          "swaps", "vmstat", "pressure", "sys");

bool OpensToWrite(int flags) {
  return (flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC) != 0;
}

// The name of one object of shm_open or sem_open. Empty for any other path.
std::string SharedMemoryName(std::string_view path) {
  constexpr std::string_view kDirectory = "/dev/shm/";
  if (!path.starts_with(kDirectory) || path.rfind('/') >= kDirectory.size()) return {};
  return std::string(path.substr(kDirectory.size()));
}

// `rest` follows "/proc/". A link is never followed: the kernel does that, for the worker itself.
Result<Fd> OpenInProc(const Call& call, std::string rest, int flags) {
  if (rest == "mounts" || StartsAt(rest, "net")) rest.insert(0, "self/");
  const std::string top = rest.substr(0, rest.find('/'));
  const std::string below = rest.substr(std::min(rest.size(), top.size() + 1));
  const std::string own = fmt::format("/proc/{}", call.thread());
  std::string start = "/proc/" + top;
  const bool is_public = rest.empty() || std::ranges::count(kPublicInProc, top) != 0;
  if (top == "self") {
    const std::string status = CORDON_TRY(ReadSetting(AT_FDCWD, own + "/status"));
    start = fmt::format("/proc/{}", NumberAfter(status, "\nTgid:"));
  } else if (top == "thread-self") {
    start = fmt::format("{}/task/{}", own, call.thread());
  }
  // Opened first, since it stays with its process when the id passes to another.
  Fd file = CORDON_TRY(Open(start, O_PATH));
  if (!is_public && !top.ends_with("self") &&
      !IsDescendant(static_cast<pid_t>(NumberAfter(top, "")))) {
    return Errno(EACCES);
  }
  if (!below.empty()) file = CORDON_TRY(OpenBeneath(file.get(), below, O_PATH));
  if (is_public && !OpenToStrangers(CORDON_TRY(StatusOf(file.get())))) return Errno(EACCES);
  return Open(NameOfOwn(file.get()), flags & (O_DIRECTORY | O_NONBLOCK));
}

bool HoldsMaster(pid_t process, std::uint64_t index) {
  std::error_code gone;
  for (std::filesystem::directory_iterator entry(fmt::format("/proc/{}/fdinfo", process), gone),
       end;
       entry != end; entry.increment(gone)) {
    const std::string info = ReadSetting(AT_FDCWD, entry->path()).value_or("");
    if (info.ends_with(fmt::format("\ntty-index:\t{}", index))) return true;
  }
  return false;
}

// A pty is the worker's if the caller or an ancestor, up to the warden, holds its other end.
Result<Fd> OpenOwnPty(const Call& call, std::uint64_t index, int flags) {
  for (auto process = LookUp(call.thread()); process; process = LookUp(process->parent)) {
    if (HoldsMaster(process->pid, index)) {
      return Open(fmt::format("/dev/pts/{}", index), (flags & (O_ACCMODE | O_NONBLOCK)) | O_NOCTTY);
    }
    if (process->pid == ::getpid()) break;
  }
  return Errno(EACCES);
}

}  // namespace

Result<StandIns> StandIns::Make(const Plan& plan) {
  const Staging staging(plan);
  StandIns made(plan);
  made.files_ = CORDON_TRY(Open(staging.stand_ins, O_PATH));
  made.shared_memory_ = CORDON_TRY(Open(staging.shared_memory, O_PATH));
  made.temporary_ = CORDON_TRY(Open(staging.temporary, O_PATH));
  return made;
}

Result<Reply> StandIns::ServeOpen(const Call& call, int path_argument) const {
  const std::string path = call.Text(path_argument).value_or("");
  const int flags = call.integer(path_argument + 1);
  const mode_t mode = call.integer(path_argument + 2) & ACCESSPERMS;
  const auto hand_over = [&](Fd file) {
    return Reply{.descriptor = std::move(file), .close_on_exec = (flags & O_CLOEXEC) != 0};
  };
  if (!path.starts_with('/')) return LeaveToKernel();
  if (shadow_.Covers(path)) {
    if (OpensToWrite(flags)) return Errno(EROFS);
    Result<Fd> file = OpenBeneath(files_.get(), path.substr(1), flags & O_DIRECTORY);
    // The path climbs out again, by "..".
    if (!file && file.error().code == EXDEV) return LeaveToKernel();
    return std::move(file).map(hand_over);
  }
  if (const std::string name = SharedMemoryName(path); !name.empty()) {
    return OpenAt(shared_memory_.get(), name, flags | O_NOFOLLOW, mode).map(hand_over);
  }
  // The C library's tmpfile ignores TMPDIR.
  if ((flags & O_TMPFILE) == O_TMPFILE && (path == "/tmp" || path == "/var/tmp")) {
    return OpenAt(temporary_.get(), ".", flags, mode).map(hand_over);
  }
  Result<Fd> own = Errno(EACCES);
  if (StartsAt(path, "/proc") && !OpensToWrite(flags)) {
    own = OpenInProc(call, path == "/proc" ? "" : path.substr(6), flags);
  } else if (path.starts_with("/dev/pts/") && path != "/dev/pts/ptmx") {
    own = OpenOwnPty(call, NumberAfter(path, "/dev/pts/"), flags);
  }
  return own ? hand_over(std::move(*own)) : LeaveToKernel();
}

Result<Fd> StandIns::FindStandIn(const Call& call, int path_argument) const {
  const std::string path = call.Text(path_argument).value_or("");
  if (!shadow_.Covers(path)) return Fd();
  return Locate(files_.get(), path, RESOLVE_IN_ROOT);
}

Result<Reply> StandIns::ServeAccess(const Call& call, int path) const {
  const Fd file = CORDON_TRY(FindStandIn(call, path));
  if (!file) return LeaveToKernel();
  if ((call.integer(path + 1) & W_OK) != 0) return Errno(EROFS);
  return OutcomeOf(::access(NameOfOwn(file.get()).c_str(), call.integer(path + 1)));
}

Result<Reply> StandIns::ServeStatx(const Call& call) const {
  const Fd file = CORDON_TRY(FindStandIn(call, 1));
  if (!file) return LeaveToKernel();
  struct statx status{};
  CORDON_TRY(OutcomeOf(::statx(file.get(), "", AT_EMPTY_PATH, call.integer(3), &status)));
  CORDON_TRY(call.Store(4, &status, sizeof status));
  return Reply{};
}

Result<Reply> StandIns::ServeUnlink(const Call& call, int path) const {
  const std::string name = SharedMemoryName(call.Text(path).value_or(""));
  if (name.empty()) return LeaveToKernel();
  return OutcomeOf(::unlinkat(shared_memory_.get(), name.c_str(), 0));
}

Result<Reply> StandIns::ServeLink(const Call& call, int from, int to) const {
  const std::string old_name = SharedMemoryName(call.Text(from).value_or(""));
  if (old_name.empty()) return LeaveToKernel();
  const std::string new_name = SharedMemoryName(call.Text(to).value_or(""));
  if (new_name.empty()) return Errno(EXDEV);
  const int directory = shared_memory_.get();
  return OutcomeOf(::linkat(directory, old_name.c_str(), directory, new_name.c_str(), 0));
}

}  // namespace cordon::sandbox::warden
