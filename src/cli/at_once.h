#pragma once

#include <charconv>
#include <string_view>

#include "cordon/crew/batch.h"

namespace cordon::cli {

// The -j of `batch` and of `mcp`.
inline Result<std::size_t> ParseAtOnce(std::string_view text) {
  if (text.empty()) return crew::kDefaultAtOnce;
  std::size_t count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error == std::errc() && end == text.end() && count > 0 && count <= crew::kMaxAtOnce) {
    return count;
  }
  return Fail("-j takes a number from 1 to {}, not \"{}\"", crew::kMaxAtOnce, text);
}

}  // namespace cordon::cli
