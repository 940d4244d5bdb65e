#pragma once

#include <string>

#include "cordon/base/result.h"

namespace cordon::sandbox {

// The kernel's name and release, if it has the system calls that every back end needs.
Result<std::string> CheckKernel();

// What to do about a system call that this kernel does not have.
std::string FixForMissingCall();

}  // namespace cordon::sandbox
