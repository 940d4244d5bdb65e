#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

// The names that an enumeration's values have in profiles and records. An enumeration opts in with
// a function beside it that lists them in order:
//
//   enum class Color { kRed, kBlue };
//   constexpr auto NamesOf(Color) { return Names("red", "blue"); }
namespace cordon {

template <typename... Strings>
constexpr std::array<std::string_view, sizeof...(Strings)> Names(Strings... names) {
  return {names...};
}

template <typename Enum>
constexpr std::string_view Name(Enum value) {
  return NamesOf(value).at(static_cast<std::size_t>(value));
}

template <typename Enum>
constexpr std::optional<Enum> FromName(std::string_view name) {
  constexpr auto kNames = NamesOf(Enum{});
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if (kNames[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

}  // namespace cordon
