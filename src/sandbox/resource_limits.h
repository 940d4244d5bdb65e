#pragma once

#include <cstdint>

#include "checklist.h"
#include "cordon/sandbox/plan.h"

// The limits that pid 1 sets, where there is no cgroup to do it.
namespace cordon::sandbox {

// Scratch space is memory, so without a limit of the plan's it gets half of the machine's.
std::uint64_t ScratchSize(const Limits& limits);
Result<Attached> CheckScratchLimit(int store);

// Counts threads too. Call in the worker's own user namespace, where the kernel counts afresh.
Result<Attached> LimitProcesses(std::uint64_t processes);

// With no user namespace, RLIMIT_NPROC counts all of the user's threads, even in other containers.
// This sets it well above those and `processes`, as a bound between two samples. It does not bind
// root.
Status StemForkBombs(std::uint64_t processes);

}  // namespace cordon::sandbox
