#include "warden/limits.h"

#include <fts.h>
#include <unistd.h>

#include <algorithm>
#include <memory>

#include "checklist.h"
#include "cordon/base/units.h"
#include "kernel.h"
#include "warden/family.h"

namespace cordon::sandbox::warden {
namespace {

using Clock = std::chrono::steady_clock;

std::uint64_t SizeOnDisk(std::string directory) {
  char* roots[] = {directory.data(), nullptr};
  const std::unique_ptr<FTS, int (*)(FTS*)> walk(
      ::fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, nullptr), ::fts_close);
  std::uint64_t size = 0;
  while (const FTSENT* entry = walk ? ::fts_read(walk.get()) : nullptr) {
    if (entry->fts_info == FTS_F || entry->fts_info == FTS_D) {
      size += entry->fts_statp->st_blocks * S_BLKSIZE;
    }
  }
  return size;
}

Note Passed(ControlId control, std::string detail) {
  return {Word::kBreach, static_cast<int>(control), std::move(detail)};
}

}  // namespace

Census WorkersCensus() {
  const auto processes = []() -> Result<std::vector<Path>> {
    std::vector<Path> directories;
    for (const Relative& process : CORDON_TRY(Descendants())) {
      directories.emplace_back(fmt::format("/proc/{}", process.pid));
    }
    return directories;
  };
  return {processes, []() -> Result<std::uint64_t> { return 0; }};
}

int LimitWatch::Timeout() const {
  return limits_.processes || limits_.scratch ? MillisecondsUntil(due_) : -1;
}

std::optional<Note> LimitWatch::Check() {
  if (Timeout() != 0) return std::nullopt;
  std::optional<Note> breach = CountProcesses();
  if (!breach) breach = MeasureScratch();
  due_ = Clock::now() + kPeriod;
  return breach;
}

std::optional<Note> LimitWatch::CountProcesses() const {
  if (!limits_.processes) return std::nullopt;
  const Result<std::vector<Relative>> family = Descendants();
  if (!family) return Passed(ControlId::kProcessLimit, family.error().message);
  std::uint64_t count = 0;
  for (const Relative& process : *family) count += process.threads;
  if (count <= *limits_.processes) return std::nullopt;
  return Passed(ControlId::kProcessLimit,
                fmt::format("the worker had {} processes and threads, and the limit is {}", count,
                            *limits_.processes));
}

std::optional<Note> LimitWatch::MeasureScratch() {
  const Clock::time_point start = Clock::now();
  if (!limits_.scratch || start < scratch_due_) return std::nullopt;
  const std::uint64_t size = SizeOnDisk(staging_);
  // A large tree is walked less often, so that this takes a tenth of the time at most.
  scratch_due_ = start + 10 * (Clock::now() - start);
  if (size <= *limits_.scratch) return std::nullopt;
  return Passed(ControlId::kScratchLimit,
                fmt::format("the worker's scratch files took {}, and the limit is {}",
                            FormatSize(size), FormatSize(*limits_.scratch)));
}

}  // namespace cordon::sandbox::warden
