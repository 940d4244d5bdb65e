#include "memory_watch.h"

#include <sys/vfs.h>

#include <algorithm>
#include <string>
#include <vector>

#include "kernel.h"

namespace cordon::sandbox {
namespace {

struct Footprint {
  Path task;  // its directory in /proc
  std::uint64_t private_kb = 0;
  std::uint64_t shared_kb = 0;
};

// Any other error must not pass for a process that uses nothing.
bool TaskHasGone(int error) {
  return error == ENOENT || error == ESRCH;
}

Result<std::vector<Path>> TasksIn(const Path& directory) {
  std::vector<Path> tasks;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(directory, error), end; entry != end;
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name != "1" && name[0] >= '1' && name[0] <= '9') tasks.push_back(entry->path());
  }
  if (error && !TaskHasGone(error.value())) return FailCode(error.value(), directory.native());
  return tasks;
}

// A process chooses its name, which is in the same file, but cannot put a newline there.
Result<std::optional<Footprint>> ResidentIn(const Path& task) {
  const Result<std::string> status = ReadSetting(AT_FDCWD, task / "status");
  if (!status && !TaskHasGone(status.error().code)) return Failure(status.error());
  if (!status || status->find("\nRssAnon:") == std::string::npos) return std::nullopt;
  return Footprint{task, NumberAfter(*status, "\nRssAnon:") + NumberAfter(*status, "\nVmSwap:"),
                   NumberAfter(*status, "\nRssShmem:")};
}

// When the first thread of a process has ended, only the others tell of its memory.
Result<Footprint> FootprintOf(const Path& process) {
  if (auto footprint = CORDON_TRY(ResidentIn(process))) return *footprint;
  const std::vector<Path> threads = CORDON_TRY(TasksIn(process / "task"));
  for (const Path& thread : threads) {
    if (auto footprint = CORDON_TRY(ResidentIn(thread))) return *footprint;
  }
  return Footprint{process};
}

// Counts a page that several processes share once in all. The kernel walks page tables for this,
// and refuses it for a process that is not dumpable.
Result<Footprint> Apportioned(const Path& task) {
  const std::string rollup = ReadSetting(AT_FDCWD, task / "smaps_rollup").value_or("");
  if (rollup.find("\nPss_Anon:") == std::string::npos) return FootprintOf(task);
  return Footprint{task, NumberAfter(rollup, "\nPss_Anon:") + NumberAfter(rollup, "\nSwapPss:"),
                   NumberAfter(rollup, "\nPss_Shmem:")};
}

// Mapped scratch files show up both as shared memory and as scratch space.
std::uint64_t TotalOf(const std::vector<Footprint>& footprints, std::uint64_t scratch) {
  Footprint sum;
  for (const Footprint& footprint : footprints) {
    sum.private_kb += footprint.private_kb;
    sum.shared_kb += footprint.shared_kb;
  }
  return (sum.private_kb * 1024) + std::max(sum.shared_kb * 1024, scratch);
}

Result<std::optional<std::uint64_t>> MemoryAbove(std::uint64_t limit) {
  struct statfs store{};
  if (::statfs("/", &store) != 0) return FailErrno("cannot measure scratch space");
  const std::uint64_t scratch = (store.f_blocks - store.f_bfree) * store.f_bsize;

  const std::vector<Path> processes = CORDON_TRY(TasksIn("/proc"));
  std::vector<Footprint> footprints;
  footprints.reserve(processes.size());
  for (const Path& process : processes) footprints.push_back(CORDON_TRY(FootprintOf(process)));
  if (TotalOf(footprints, scratch) <= limit) return std::nullopt;
  for (Footprint& footprint : footprints) footprint = CORDON_TRY(Apportioned(footprint.task));
  const std::uint64_t total = TotalOf(footprints, scratch);
  return total > limit ? std::optional(total) : std::nullopt;
}

}  // namespace

int MemoryWatch::Timeout() const {
  if (!limit_) return -1;
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(due_ - decltype(due_)::clock::now());
  return std::max(0, static_cast<int>(left.count()));
}

Result<std::optional<std::uint64_t>> MemoryWatch::Check() {
  if (Timeout() != 0) return std::nullopt;
  auto excess = MemoryAbove(*limit_);
  due_ = std::chrono::steady_clock::now() + kPeriod;
  return excess;
}

}  // namespace cordon::sandbox
