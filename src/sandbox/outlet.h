#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "cordon/base/result.h"

namespace cordon::sandbox {

// Writes a worker's output. Past `limit` bytes it holds back all but the very end, which is where a
// program says how it fared.
class Outlet {
 public:
  Outlet(int fd, std::optional<std::uint64_t> limit) : fd_(fd), room_(limit) {}

  Status Write(std::string_view data);
  // Writes that end, after a line that says how much is missing.
  Status Finish();

 private:
  int fd_;
  std::optional<std::uint64_t> room_;
  std::string end_;
  std::uint64_t dropped_ = 0;
};

}  // namespace cordon::sandbox
