#pragma once

#include <string_view>

namespace cordon {

// Servers that need no key are given such as "none" or "1". That is a word and no secret, and
// striking it out would garble ordinary text.
inline bool IsWorthHiding(std::string_view key) {
  return key.size() >= 8;
}

}  // namespace cordon
