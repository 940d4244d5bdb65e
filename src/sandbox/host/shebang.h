#pragma once

#include <string>

#include "cordon/base/file.h"

namespace cordon::sandbox::host {

// The program that a script's first line names, looking through `env`. Empty for any other file.
std::string InterpreterOf(const Path& program);

}  // namespace cordon::sandbox::host
