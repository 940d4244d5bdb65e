#include "terminal/escape_filter.h"

#include <utf8proc.h>

#include <algorithm>

#include <fmt/format.h>

#include "cordon/base/text.h"

namespace cordon::harness {
namespace {

constexpr std::size_t kMaxParameterDigits = 4;
constexpr std::size_t kMaxParameterBytes = 2 * kMaxParameterDigits + 1;
constexpr std::size_t kMaxCharacterBytes = 4;

bool IsAmong(char byte, std::string_view bytes) {
  return bytes.find(byte) != std::string_view::npos;
}

bool AreTwoSmallNumbers(std::string_view parameters) {
  const std::vector<std::string_view> numbers = Split(parameters, ';');
  return numbers.size() <= 2 && std::ranges::all_of(numbers, [](std::string_view number) {
           return number.size() <= kMaxParameterDigits &&
                  number.find_first_not_of("0123456789") == std::string_view::npos;
         });
}

}  // namespace

EscapeFilter::Output EscapeFilter::Pass(std::string_view input) {
  Output output;
  for (const char byte : input) Take(byte, output);
  return output;
}

void EscapeFilter::Enter(State state) {
  state_ = state;
  held_.clear();
}

void EscapeFilter::Take(char byte, Output& output) {
  if (byte == '\x1b') {
    Enter(State::kEscape);
  } else if (IsAmong(byte, "\a\x18\x1a")) {
    Enter(State::kText);
  } else if (state_ == State::kString) {
    return;
  } else if (static_cast<unsigned char>(byte) < ' ') {
    if (IsAmong(byte, "\b\t\n\v\f\r")) output.bytes += byte;
  } else if (state_ == State::kText) {
    TakeText(byte, output);
  } else if (state_ == State::kEscape) {
    TakeEscape(byte, output);
  } else {
    TakeSequence(byte, output);
  }
}

void EscapeFilter::TakeText(char byte, Output& output) {
  const bool continues = (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U;
  if (!continues || held_.size() == kMaxCharacterBytes) held_.clear();
  held_ += byte;
  utf8proc_int32_t character = 0;
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(held_.data());
  if (utf8proc_iterate(bytes, std::ssize(held_), &character) < 0) return;
  held_.clear();
  for (int cell = 0; cell < utf8proc_charwidth(character); ++cell) {
    output.bytes += kStandIn;
    output.cells += cell == 0 ? static_cast<char32_t>(character) : kCovered;
  }
}

void EscapeFilter::TakeEscape(char byte, Output& output) {
  const bool intermediate = byte >= ' ' && byte < '0';
  if (intermediate) {
    held_ = byte;
  } else if (held_.empty() && byte == '[') {
    Enter(State::kSequence);
  } else if (held_.empty() && IsAmong(byte, "]PX^_")) {
    Enter(State::kString);
  } else {
    if (held_.empty() && IsAmong(byte, "78DEMc")) output.bytes += {'\x1b', byte};
    Enter(State::kText);
  }
}

void EscapeFilter::TakeSequence(char byte, Output& output) {
  if (byte < '@' || byte > '~') {
    if (held_.size() <= kMaxParameterBytes) held_ += byte;
    return;
  }
  if (held_ == "?1049" && IsAmong(byte, "hl")) {
    // Whatever was on the other screen is no active prompt, so it need not be kept.
    output.bytes += "\x1b[2J";
  } else if (IsAmong(byte, "@ABCDEFGHJKLMPSTXdfr") && AreTwoSmallNumbers(held_)) {
    output.bytes += fmt::format("\x1b[{}{}", held_, byte);
  }
  Enter(State::kText);
}

}  // namespace cordon::harness
