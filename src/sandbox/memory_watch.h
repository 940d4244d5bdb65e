#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <vector>

#include "cordon/base/file.h"

namespace cordon::sandbox {

// Until `due`, as poll takes it.
int MillisecondsUntil(std::chrono::steady_clock::time_point due);

// How to find what is the worker's.
struct Census {
  // Their directories in /proc.
  Result<std::vector<Path>> (*processes)();
  // The bytes of memory that it holds in no process.
  Result<std::uint64_t> (*stored)();
};
// For pid 1, which sees nothing else.
Census CensusOfNamespaces();

// Where there is no cgroup: samples what the worker holds in memory and swap, scratch
// files, memory files and System V segments included. Mapped files of the host's do not count, as
// the kernel can drop those at will.
class MemoryWatch {
 public:
  static constexpr std::chrono::milliseconds kPeriod{100};

  MemoryWatch(std::optional<std::uint64_t> limit, Census census) : limit_(limit), census_(census) {}

  // Until the next sample, as poll takes it: for ever when there is no limit.
  int Timeout() const;

  // The worker's total, if a sample is due and finds it above the limit.
  Result<std::optional<std::uint64_t>> Check();

 private:
  std::optional<std::uint64_t> limit_;
  Census census_;
  std::chrono::steady_clock::time_point due_ = std::chrono::steady_clock::now() + kPeriod;
};

}  // namespace cordon::sandbox
