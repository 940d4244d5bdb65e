#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cordon/base/result.h"

namespace cordon::net {

// The server name in the ClientHello that `stream` starts with: empty if it has none, and nothing
// if the message is not yet whole. A hello that servers might read in two ways is an error.
Result<std::optional<std::string>> ServerNameOf(std::string_view stream);

inline constexpr char kTlsHandshake = 22;

}  // namespace cordon::net
