#pragma once

// The exit statuses of `run` and `exec` that are not the worker's own.
namespace cordon::supervisor {

inline constexpr int kStoppedStatus = 123;
inline constexpr int kTimeLimitStatus = 124;
inline constexpr int kRefusedStatus = 125;

}  // namespace cordon::supervisor
