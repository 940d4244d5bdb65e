#include "characters.h"

#include <charconv>
#include <cstdint>
#include <optional>

namespace cordon::shell {
namespace {

std::optional<std::uint32_t> TakeDigits(std::string_view& text, std::size_t most, int base) {
  const std::string_view digits = text.substr(0, most);
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - digits.begin());
  return value;
}

std::string Utf8(std::uint32_t character) {
  if (character < 0x80) return {static_cast<char>(character)};
  std::string bytes;
  std::uint32_t room = 0x40;
  for (; character >= room; character >>= 6, room >>= 1) {
    bytes.insert(bytes.begin(), static_cast<char>(0x80 | (character & 0x3f)));
  }
  return static_cast<char>(~(2 * room - 1) | character) + bytes;
}

std::string TakeBracedByte(std::string_view& text) {
  text.remove_prefix(1);
  std::uint32_t value = 0;
  while (const auto digit = TakeDigits(text, 1, 16)) value = value * 16 + *digit;
  if (text.starts_with('}')) text.remove_prefix(1);
  return {static_cast<char>(value)};
}

// Takes what follows a backslash.
std::string TakeEscape(std::string_view& text) {
  static constexpr std::string_view kLetters = "abeEfnrtv\\'\"?";
  static constexpr std::string_view kValues = "\a\b\x1b\x1b\f\n\r\t\v\\'\"?";
  if (const auto octal = TakeDigits(text, 3, 8)) return {static_cast<char>(*octal)};
  const char letter = text.front();
  text.remove_prefix(1);
  if (IsOneOf(letter, kLetters)) return {kValues[kLetters.find(letter)]};
  if (letter == 'x' && text.starts_with('{')) return TakeBracedByte(text);
  if (letter == 'x') {
    if (const auto byte = TakeDigits(text, 2, 16)) return {static_cast<char>(*byte)};
  } else if (letter == 'u' || letter == 'U') {
    const auto character = TakeDigits(text, letter == 'u' ? 4 : 8, 16);
    if (character) return *character < 0x80000000 ? Utf8(*character) : "";
  } else if (letter == 'c' && !text.empty()) {
    const char control = text.front();
    text.remove_prefix(text.starts_with("\\\\") ? 2 : 1);
    return {static_cast<char>(control == '?' ? 0x7f : control & 0x1f)};
  }
  return {'\\', letter};
}

}  // namespace

std::string DecodeAnsiC(std::string_view text) {
  std::string value;
  while (!text.empty()) {
    const char character = text.front();
    text.remove_prefix(1);
    if (character == '\\' && !text.empty()) {
      value += TakeEscape(text);
    } else {
      value += character;
    }
  }
  // Bash holds the value as a C string.
  return value.substr(0, value.find('\0'));
}

}  // namespace cordon::shell
