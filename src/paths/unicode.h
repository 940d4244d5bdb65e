#pragma once

#include <string>
#include <string_view>

namespace cordon::paths {

char32_t TakeWideCharacter(std::string_view& text);

// Removes the first character of a text that is not empty. A byte that is not UTF-8 counts as one
// character, with a value that no real character has.
inline char32_t TakeCharacter(std::string_view& text) {
  const auto first = static_cast<unsigned char>(text.front());
  if (first >= 0x80) return TakeWideCharacter(text);
  text.remove_prefix(1);
  return first;
}

// Equal for names that any case-folding volume may take for one. Those of ext4 and macOS fold
// fully ("ﬁ" is "fi"), decompose accents and skip invisible characters.
std::string FoldName(std::string_view name);

// Whether NTFS takes two names for one: it maps each UTF-16 unit to a single capital.
bool EqualOnWindows(std::string_view a, std::string_view b);

}  // namespace cordon::paths
