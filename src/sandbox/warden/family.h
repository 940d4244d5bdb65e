#pragma once

#include <sys/types.h>

#include <optional>
#include <span>
#include <vector>

#include "cordon/base/fd.h"

// With no pid namespace, the worker's processes are known by descent. The warden is a subreaper, so
// an orphan stays its descendant.
namespace cordon::sandbox::warden {

struct Relative {
  pid_t pid = 0;
  pid_t parent = 0;
  pid_t group = 0;
  std::size_t threads = 0;
  bool dead = false;
};

// Of a process or a thread. Nothing if there is none by that id.
std::optional<Relative> LookUp(pid_t pid);

// Whether a process or thread descends from this process.
bool IsDescendant(pid_t pid);

// These two read all of /proc.
Result<std::vector<Relative>> AllProcesses();
Result<std::vector<Relative>> Descendants();

// Dead ones included.
std::vector<pid_t> Children();

// Once the pipe is closed, as it is however this process dies, the kernel kills the process group.
Result<Pipe> TieGroupToThisProcess(pid_t group);

// For a subreaper: kills and reaps every descendant, but for the `spared` children and theirs.
void KillDescendants(std::span<const pid_t> spared = {});

}  // namespace cordon::sandbox::warden
