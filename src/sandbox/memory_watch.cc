#include "memory_watch.h"

#include <sys/shm.h>
#include <sys/sysinfo.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <map>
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

// The files of memfd_create that these processes hold open, each counted once.
std::uint64_t MemoryFilesOf(const std::vector<Footprint>& footprints) {
  std::map<ino_t, std::uint64_t> sizes;
  for (const Footprint& footprint : footprints) {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(footprint.task / "fd", error), end; entry != end;
         entry.increment(error)) {
      struct stat status{};
      if (std::filesystem::read_symlink(*entry, error).native().starts_with("/memfd:") &&
          ::stat(entry->path().c_str(), &status) == 0) {
        sizes[status.st_ino] = status.st_blocks * S_BLKSIZE;
      }
    }
  }
  std::uint64_t total = 0;
  for (const auto& [inode, size] : sizes) total += size;
  return total;
}

// Scratch files, and the System V segments of the sandbox's IPC namespace.
Result<std::uint64_t> StoredByName() {
  struct statfs store{};
  if (::statfs("/", &store) != 0) return FailErrno("cannot measure scratch space");
  shm_info segments{};
  if (::shmctl(0, SHM_INFO, reinterpret_cast<shmid_ds*>(&segments)) < 0 && errno != ENOSYS) {
    return FailErrno("cannot measure System V shared memory");
  }
  return ((store.f_blocks - store.f_bfree) * store.f_bsize) +
         ((segments.shm_rss + segments.shm_swp) * ::getpagesize());
}

// The whole machine's shared memory and swap, of which the worker's memory files are a part.
Result<std::uint64_t> StoredOnTheMachine() {
  struct sysinfo machine{};
  if (::sysinfo(&machine) != 0) return FailErrno("cannot measure shared memory");
  return std::uint64_t{machine.sharedram + machine.totalswap - machine.freeswap} * machine.mem_unit;
}

// What is `stored` in files and segments shows up as shared memory too, while it is mapped.
std::uint64_t TotalOf(const std::vector<Footprint>& footprints, std::uint64_t stored) {
  Footprint sum;
  for (const Footprint& footprint : footprints) {
    sum.private_kb += footprint.private_kb;
    sum.shared_kb += footprint.shared_kb;
  }
  return (sum.private_kb * 1024) + std::max(sum.shared_kb * 1024, stored);
}

Result<std::optional<std::uint64_t>> MemoryAbove(std::uint64_t limit, const Census& census) {
  const std::vector<Path> processes = CORDON_TRY(census.processes());
  std::vector<Footprint> footprints;
  footprints.reserve(processes.size());
  for (const Path& process : processes) footprints.push_back(CORDON_TRY(FootprintOf(process)));

  // Each step costs more than the last, and is taken only if the limit might have been passed.
  std::uint64_t stored = CORDON_TRY(census.stored());
  const std::uint64_t at_most = std::max(stored, CORDON_TRY(StoredOnTheMachine()));
  if (TotalOf(footprints, at_most) <= limit) return std::nullopt;
  stored += MemoryFilesOf(footprints);
  if (TotalOf(footprints, stored) <= limit) return std::nullopt;
  for (Footprint& footprint : footprints) footprint = CORDON_TRY(Apportioned(footprint.task));
  const std::uint64_t total = TotalOf(footprints, stored);
  return total > limit ? std::optional(total) : std::nullopt;
}

}  // namespace

int MillisecondsUntil(std::chrono::steady_clock::time_point due) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(due - decltype(due)::clock::now());
  return static_cast<int>(std::max<std::int64_t>(0, left.count()));
}

Census CensusOfNamespaces() {
  return {[] { return TasksIn("/proc"); }, StoredByName};
}

int MemoryWatch::Timeout() const {
  return limit_ ? MillisecondsUntil(due_) : -1;
}

Result<std::optional<std::uint64_t>> MemoryWatch::Check() {
  if (Timeout() != 0) return std::nullopt;
  auto excess = MemoryAbove(*limit_, census_);
  due_ = std::chrono::steady_clock::now() + kPeriod;
  return excess;
}

}  // namespace cordon::sandbox
