#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "cordon/base/result.h"

namespace cordon::sandbox {

// For pid 1, where there is no cgroup: samples what the worker holds in memory and swap, scratch
// files, memory files and System V segments included. Mapped files of the host's do not count, as
// the kernel can drop those at will.
class MemoryWatch {
 public:
  static constexpr std::chrono::milliseconds kPeriod{100};

  explicit MemoryWatch(std::optional<std::uint64_t> limit) : limit_(limit) {}

  // Until the next sample, as poll takes it: for ever when there is no limit.
  int Timeout() const;

  // The worker's total, if a sample is due and finds it above the limit.
  Result<std::optional<std::uint64_t>> Check();

 private:
  std::optional<std::uint64_t> limit_;
  std::chrono::steady_clock::time_point due_ = std::chrono::steady_clock::now() + kPeriod;
};

}  // namespace cordon::sandbox
