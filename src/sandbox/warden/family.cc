#include "warden/family.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <string>

#include "cordon/base/text.h"
#include "kernel.h"

namespace cordon::sandbox::warden {
namespace {

pid_t PidIn(std::string_view text) {
  return static_cast<pid_t>(NumberAfter(text, ""));
}

}  // namespace

Result<std::vector<Relative>> AllProcesses() {
  std::vector<Relative> processes;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end;
       entry.increment(error)) {
    const pid_t pid = PidIn(entry->path().filename().native());
    if (const auto process = pid > 0 ? LookUp(pid) : std::nullopt) processes.push_back(*process);
  }
  if (error) return FailCode(error.value(), "cannot list /proc");
  return processes;
}

std::optional<Relative> LookUp(pid_t pid) {
  const std::string line = ReadSetting(AT_FDCWD, fmt::format("/proc/{}/stat", pid)).value_or("");
  // The process chooses its name, which ends at the last parenthesis.
  const auto fields = Split(std::string_view(line).substr(line.rfind(')') + 1), ' ');
  if (fields.size() <= 18) return std::nullopt;
  const std::size_t threads = NumberAfter(fields[18], "");
  // The state is the first thread's alone.
  return Relative{pid, PidIn(fields[2]), PidIn(fields[3]), threads,
                  fields[1] == "Z" && threads <= 1};
}

bool IsDescendant(pid_t pid) {
  const pid_t self = ::getpid();
  for (auto process = LookUp(pid); process; process = LookUp(process->parent)) {
    if (process->parent == self) return true;
  }
  return false;
}

Result<std::vector<Relative>> Descendants() {
  std::map<pid_t, std::vector<Relative>> by_parent;
  for (const Relative& process : CORDON_TRY(AllProcesses())) {
    by_parent[process.parent].push_back(process);
  }
  std::vector<Relative> found = std::move(by_parent[::getpid()]);
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (const auto children = by_parent.extract(found[i].pid)) {
      found.insert(found.end(), children.mapped().begin(), children.mapped().end());
    }
  }
  return found;
}

std::vector<pid_t> Children() {
  const pid_t self = ::getpid();
  std::vector<pid_t> children;
  // Far quicker than a process can fork and exit, which a search of /proc is not. It needs
  // CONFIG_PROC_CHILDREN.
  if (const auto list = ReadSetting(AT_FDCWD, fmt::format("/proc/self/task/{}/children", self))) {
    for (const std::string_view pid : Split(*list, ' ')) {
      if (!pid.empty()) children.push_back(PidIn(pid));
    }
    return children;
  }
  for (const Relative& process : AllProcesses().value_or(std::vector<Relative>())) {
    if (process.parent == self) children.push_back(process.pid);
  }
  return children;
}

Result<Pipe> TieGroupToThisProcess(pid_t group) {
  Pipe pipe = CORDON_TRY(MakePipe());
  // Whichever end closes first, the other signals its owner.
  for (const int end : {pipe.read.get(), pipe.write.get()}) {
    if (::fcntl(end, F_SETOWN, -group) != 0 || ::fcntl(end, F_SETSIG, SIGKILL) != 0 ||
        ::fcntl(end, F_SETFL, O_ASYNC) != 0) {
      return FailErrno("cannot tie the worker's life to the warden's");
    }
  }
  return pipe;
}

// Only children are named, since their ids cannot pass to a stranger before they are reaped. Each
// death hands this process the next generation.
void KillDescendants(std::span<const pid_t> spared) {
  siginfo_t ignored{};
  while (::waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0) {
    std::vector<pid_t> doomed = Children();
    std::erase_if(doomed, [&](pid_t pid) { return std::ranges::count(spared, pid) != 0; });
    if (doomed.empty() && !spared.empty()) return;
    for (const pid_t pid : doomed) {
      ::kill(pid, SIGKILL);
      // No process can fork its way out of a signal to its group.
      const pid_t group = ::getpgid(pid);
      if (group > 1 && group != ::getpgrp() && std::ranges::count(spared, group) == 0) {
        ::kill(-group, SIGKILL);
      }
    }
    // A child that another of the doomed traces is not reported until that one has died too.
    bool reaped = false;
    for (const pid_t pid : doomed) reaped |= ::waitpid(pid, nullptr, WNOHANG | __WALL) > 0;
    if (!reaped) ::usleep(200);
  }
}

}  // namespace cordon::sandbox::warden
