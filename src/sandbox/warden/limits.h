#pragma once

#include <chrono>
#include <optional>

#include "cordon/sandbox/plan.h"
#include "memory_watch.h"
#include "protocol.h"

// Limits for a worker that has neither a cgroup, a tmpfs nor a user namespace of its own.
namespace cordon::sandbox::warden {

// The worker's processes, for a MemoryWatch. Its scratch files are on disk.
Census WorkersCensus();

// Samples the number of processes and the size of the scratch files.
class LimitWatch {
 public:
  static constexpr std::chrono::milliseconds kPeriod = MemoryWatch::kPeriod;

  LimitWatch(const Limits& limits, Path staging) : limits_(limits), staging_(std::move(staging)) {}

  // Until the next sample, as poll takes it.
  int Timeout() const;
  // Why the worker must not go on, if a sample is due and finds a limit passed.
  std::optional<Note> Check();

 private:
  std::optional<Note> CountProcesses() const;
  std::optional<Note> MeasureScratch();

  Limits limits_;
  Path staging_;
  std::chrono::steady_clock::time_point due_;
  std::chrono::steady_clock::time_point scratch_due_;
};

}  // namespace cordon::sandbox::warden
