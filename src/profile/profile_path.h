#pragma once

#include <string_view>

namespace cordon::profile {

// Whether a profile is named by its file, and so is not a shipped one.
inline bool IsProfilePath(std::string_view name) {
  return name.find('/') != std::string_view::npos || name.ends_with(".toml");
}

}  // namespace cordon::profile
