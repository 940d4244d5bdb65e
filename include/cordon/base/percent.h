#pragma once

#include <charconv>
#include <string>
#include <string_view>

namespace cordon {

// Undoes each %XX, once. Any other "%" stays.
inline std::string PercentDecoded(std::string_view text) {
  std::string decoded;
  for (; !text.empty(); text.remove_prefix(1)) {
    unsigned char byte = 0;
    const bool escape = text.size() >= 3 && text[0] == '%' &&
                        std::from_chars(&text[1], &text[2] + 1, byte, 16).ptr == &text[2] + 1;
    decoded += escape ? static_cast<char>(byte) : text[0];
    if (escape) text.remove_prefix(2);
  }
  return decoded;
}

}  // namespace cordon
