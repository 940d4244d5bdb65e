#pragma once

#include "warden/call.h"

namespace cordon::sandbox::warden {

// Signals, and changes of limits and priority, reach only the worker's own processes. The target is
// named in a register, which cannot change once the call is made.
Result<Reply> ServeProcessCall(const Call& call);

}  // namespace cordon::sandbox::warden
