#pragma once

#include <span>
#include <string_view>

#include "cordon/harness/dialect.h"

// $CORDON_HOOK. It is Cordon's own program, mounted in the sandbox under another name.
namespace cordon::supervisor {

inline constexpr std::string_view kHookProgram = "/run/cordon/cordon-hook";
inline constexpr std::string_view kHookSocket = "/run/cordon/hook.sock";

// Passes standard input to the supervisor and prints its reply. Whatever goes wrong blocks the
// call. It reads no environment and no file, since the worker controls both.
int HookClientMain(std::span<char* const> arguments);

// Prints a reply for the harness and returns the exit status.
int Deliver(const harness::HookReply& reply);

}  // namespace cordon::supervisor
