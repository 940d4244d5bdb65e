#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "cordon/harness/dialect.h"

// What passes over the hook socket, in the frames of base/channel.h: one request, any number of
// empty frames that mean "still deciding", and one reply.
namespace cordon::supervisor {

inline constexpr std::size_t kMaxHookPayload = std::size_t{16} << 20;
inline constexpr std::size_t kMaxDialectName = 64;
inline constexpr std::size_t kMaxHookRequest = kMaxDialectName + 1 + kMaxHookPayload;

// A client that hears nothing for this long denies the call itself. So a hung supervisor fails
// closed however long the harness would wait, and whatever it would do then.
inline constexpr std::chrono::seconds kHookPatience{20};
inline constexpr std::chrono::seconds kHookHeartbeat{5};

// Nothing when it is over the limit. Such a call is still reported, so that its denial is on
// record.
Result<std::optional<std::string>> ReadPayload(int fd);

struct HookRequest {
  std::string_view dialect;
  // Nothing when it was over the limit.
  std::optional<std::string_view> payload;
};

std::string EncodeRequest(const HookRequest& request);
HookRequest DecodeRequest(std::string_view bytes);

std::string EncodeReply(const harness::HookReply& reply);
std::optional<harness::HookReply> DecodeReply(std::string_view bytes);

}  // namespace cordon::supervisor
