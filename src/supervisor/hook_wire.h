#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "cordon/harness/dialect.h"
#include "hook_client/protocol.h"

// The supervisor's side of the hook socket's protocol.
namespace cordon::supervisor {

inline constexpr std::chrono::seconds kHookPatience{kHookPatienceSeconds};
inline constexpr std::chrono::seconds kHookHeartbeat{5};

// Nothing when it is over the limit. Such a call is still reported, so that its denial is on
// record.
Result<std::optional<std::string>> ReadPayload(int fd);

struct HookRequest {
  std::string_view dialect;
  // Nothing when it was over the limit.
  std::optional<std::string_view> payload;
};

HookRequest DecodeRequest(std::string_view bytes);
std::string EncodeReply(const harness::HookReply& reply);

}  // namespace cordon::supervisor
