#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

// What the reader and the writer of JSON strings share.
namespace cordon {

using Word = std::uint64_t;
static_assert(std::endian::native == std::endian::little);

constexpr Word EachByte(unsigned char byte) {
  return 0x0101010101010101U * byte;
}

// The top bit of each byte below `limit`. A borrow can set one too many, but never before the
// first.
constexpr Word BytesBelow(Word word, unsigned char limit) {
  return (word - EachByte(limit)) & ~word & EachByte(0x80);
}

// Copies as far as the first byte that JSON escapes, or that has a bit of `also`, and advances both
// pointers. It writes up to a word beyond.
[[gnu::always_inline]] inline void CopyPlainBytes(const char*& in, const char* end, char*& out,
                                                  Word also) {
  while (true) {
    Word word = 0;  // whose padding ends the last run
    // NOLINTNEXTLINE(readability-inconsistent-ifelse-braces): the attribute hides them from it
    if (end - in >= std::ptrdiff_t{sizeof word}) [[likely]] {
      std::memcpy(&word, in, sizeof word);
    } else {
      for (const char* last = end; last != in;) {
        word = word << 8 | static_cast<std::uint8_t>(*--last);
      }
    }
    std::memcpy(out, &word, sizeof word);
    const Word stops = BytesBelow(word, ' ') | BytesBelow(word ^ EachByte('"'), 1) |
                       BytesBelow(word ^ EachByte('\\'), 1) | (word & also);
    if (stops != 0) {
      in += std::countr_zero(stops) / 8;
      out += std::countr_zero(stops) / 8;
      return;
    }
    in += sizeof word;
    out += sizeof word;
  }
}

// Maps each byte of `from` to that of `to`, and any other to 0.
constexpr std::array<char, 256> ByteTable(std::string_view from, std::string_view to) {
  std::array<char, 256> table{};
  for (std::size_t i = 0; i < from.size(); ++i) table[static_cast<std::uint8_t>(from[i])] = to[i];
  return table;
}

inline constexpr std::string_view kEscapeLetters = "\"\\/bfnrt";
inline constexpr std::string_view kEscapedBytes = "\"\\/\b\f\n\r\t";
inline constexpr auto kByteOfLetter = ByteTable(kEscapeLetters, kEscapedBytes);
inline constexpr auto kLetterOfByte = ByteTable(kEscapedBytes, kEscapeLetters);

}  // namespace cordon
