#include "unicode.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "cordon/base/text.h"

namespace cordon::paths {
namespace {

constexpr char32_t kPastUnicode = 0x110000;

const utf8proc_uint8_t* Bytes(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

char32_t WindowsCapital(char32_t character) {
  if (character > 0xffff) return character;
  const auto small = static_cast<utf8proc_int32_t>(character);
  const utf8proc_int32_t capital = utf8proc_toupper(small);
  // Windows pairs letters one to one, so "ſ" and "ı" are not "S" and "I", and "ß" has no capital.
  const bool paired = utf8proc_tolower(capital) == small && character != U'ß';
  return paired ? static_cast<char32_t>(capital) : character;
}

}  // namespace

char32_t TakeWideCharacter(std::string_view& text) {
  utf8proc_int32_t character = 0;
  const utf8proc_ssize_t length = utf8proc_iterate(Bytes(text), std::ssize(text), &character);
  const char32_t value =
      length > 0 ? static_cast<char32_t>(character) : kPastUnicode + *Bytes(text);
  text.remove_prefix(std::max<utf8proc_ssize_t>(length, 1));
  return value;
}

std::string FoldName(std::string_view name) {
  if (std::ranges::all_of(name, [](unsigned char byte) { return byte < 0x80; })) {
    return AsciiLower(name);
  }
  constexpr auto kOptions =  // NOLINTNEXTLINE(*EnumCastOutOfRange): the options are flags
      static_cast<utf8proc_option_t>(UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE | UTF8PROC_IGNORE);
  utf8proc_uint8_t* folded = nullptr;
  const utf8proc_ssize_t length = utf8proc_map(Bytes(name), std::ssize(name), &folded, kOptions);
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(folded, std::free);
  if (length < 0) return AsciiLower(name);
  return {reinterpret_cast<const char*>(folded), static_cast<std::size_t>(length)};
}

bool EqualOnWindows(std::string_view a, std::string_view b) {
  while (!a.empty() && !b.empty()) {
    if (WindowsCapital(TakeCharacter(a)) != WindowsCapital(TakeCharacter(b))) return false;
  }
  return a.empty() && b.empty();
}

}  // namespace cordon::paths
