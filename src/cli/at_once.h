#pragma once

#include <string_view>

#include "cordon/base/number.h"
#include "cordon/crew/batch.h"

namespace cordon::cli {

// The -j of `batch` and of `mcp`.
inline Result<std::size_t> ParseAtOnce(std::string_view text) {
  if (text.empty()) return crew::kDefaultAtOnce;
  const std::size_t count = ParseNumber<std::size_t>(text).value_or(0);
  if (count > 0 && count <= crew::kMaxAtOnce) return count;
  return Fail("-j takes a number from 1 to {}, not \"{}\"", crew::kMaxAtOnce, text);
}

}  // namespace cordon::cli
