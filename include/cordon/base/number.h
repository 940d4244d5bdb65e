#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace cordon {

// Nothing unless all of `text` is a decimal number that fits.
template <typename Number>
std::optional<Number> ParseNumber(std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return number;
}

// Zero unless `text` starts with a decimal number that fits.
template <typename Number>
Number NumberAtStart(std::string_view text) {
  Number number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

}  // namespace cordon
