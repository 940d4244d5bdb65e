#include <algorithm>
#include <array>

#include "cordon/base/json_text.h"
#include "json_escapes.h"

namespace cordon {
namespace {

char* WriteEscape(char* out, std::uint8_t byte) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  *out++ = '\\';
  if (kLetterOfByte[byte] != 0) {
    *out++ = kLetterOfByte[byte];
    return out;
  }
  const std::array code = {'u', '0', '0', kHexDigits[byte / 16], kHexDigits[byte % 16]};
  return std::ranges::copy(code, out).out;
}

}  // namespace

void AppendJsonString(std::string& text, std::string_view content) {
  constexpr std::size_t kBlock = 2048;
  std::array<char, (6 * kBlock) + sizeof(Word)> escaped;
  text += '"';
  while (!content.empty()) {
    const std::size_t size = std::min(content.size(), kBlock);
    const char* in = content.data();
    const char* const end = in + size;
    char* out = escaped.data();
    for (CopyPlainBytes(in, end, out, 0); in != end; CopyPlainBytes(in, end, out, 0)) {
      out = WriteEscape(out, static_cast<std::uint8_t>(*in++));
    }
    text.append(escaped.data(), static_cast<std::size_t>(out - escaped.data()));
    content.remove_prefix(size);
  }
  text += '"';
}

}  // namespace cordon
