#pragma once

#include <string>
#include <string_view>

#include "cordon/base/result.h"

// $CORDON_HOOK, a program of a few kilobytes that is written into each sandbox.
namespace cordon::supervisor {

inline constexpr std::string_view kHookProgram = "/run/cordon/cordon-hook";
inline constexpr std::string_view kHookSocket = "/run/cordon/hook.sock";

// The executable file of a client that calls `socket`.
Result<std::string> HookProgram(std::string_view socket);

}  // namespace cordon::supervisor
