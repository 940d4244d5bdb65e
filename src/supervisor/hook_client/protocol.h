#pragma once

#include <cstddef>

// What passes over the hook socket, in the frames of base/channel.h:
//
//   the request   the dialect, NUL, the payload; only the dialect if the payload is over the limit
//   heartbeats    any number of empty frames, which mean "still deciding"
//   the reply     the exit status, standard output (JSON or nothing), NUL, standard error
namespace cordon::supervisor {

inline constexpr std::size_t kMaxHookPayload = std::size_t{16} << 20;
inline constexpr std::size_t kMaxDialectName = 64;
inline constexpr std::size_t kMaxHookRequest = kMaxDialectName + 1 + kMaxHookPayload;

// A client that hears nothing for this long denies the call itself. So a hung supervisor fails
// closed however long the harness would wait, and whatever it would do then.
inline constexpr int kHookPatienceSeconds = 20;

// Where the client's image has this text, the supervisor writes the socket's path.
inline constexpr char kSocketPlaceholder[] = "@the hook socket@";

}  // namespace cordon::supervisor
