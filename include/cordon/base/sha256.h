#pragma once

#include <string>
#include <string_view>

namespace cordon {

// Lower-case hexadecimal. Needs no library start-up, so it is cheap on the launch path.
std::string Sha256Hex(std::string_view data);

}  // namespace cordon
