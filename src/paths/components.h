#pragma once

#include <algorithm>
#include <string_view>

namespace cordon::paths {

// Removes and returns the first component, skipping "." and doubled slashes. Empty at the end.
inline std::string_view TakeComponent(std::string_view& path) {
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(name.size() + 1, path.size()));
    if (!name.empty() && name != ".") return name;
  }
  return {};
}

}  // namespace cordon::paths
