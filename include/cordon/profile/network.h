#pragma once

#include <string>
#include <vector>

namespace cordon::profile {

// The [network] table.
struct Network {
  std::vector<std::string> allow;
};

}  // namespace cordon::profile
