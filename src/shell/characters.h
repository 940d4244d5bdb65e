#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace cordon::shell {

constexpr bool IsDigit(char character) {
  return character >= '0' && character <= '9';
}

constexpr bool IsNameStart(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
         character == '_';
}

constexpr bool IsNameCharacter(char character) {
  return IsNameStart(character) || IsDigit(character);
}

constexpr bool IsNumber(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, IsDigit);
}

constexpr bool IsOneOf(char character, std::string_view set) {
  return std::ranges::find(set, character) != set.end();
}

constexpr bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// The variable name that `text` begins with, if any.
constexpr std::string_view LeadingName(std::string_view text) {
  if (text.empty() || !IsNameStart(text.front())) return {};
  return {text.begin(), std::ranges::find_if_not(text, IsNameCharacter)};
}

// Whether `word` is among the space-separated words of `list`.
constexpr bool IsAmong(std::string_view word, std::string_view list) {
  if (word.empty() || Contains(word, " ")) return false;
  for (auto at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

// The value of what stands between the quotes of $'...'.
std::string DecodeAnsiC(std::string_view text);

}  // namespace cordon::shell
