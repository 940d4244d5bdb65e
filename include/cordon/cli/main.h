#pragma once

#include <span>

namespace cordon::cli {

// `arguments` leaves out the program's name.
int Main(std::span<char* const> arguments);

}  // namespace cordon::cli
