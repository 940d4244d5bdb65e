#include "cordon/base/base64.h"

#include <climits>

#include <openssl/evp.h>

namespace cordon {

std::string EncodeBase64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::optional<std::string> DecodeBase64(std::string_view text) {
  if (text.size() > INT_MAX) return std::nullopt;
  std::string bytes(text.size(), '\0');
  int size = EVP_DecodeBlock(reinterpret_cast<unsigned char*>(bytes.data()),
                             reinterpret_cast<const unsigned char*>(text.data()),
                             static_cast<int>(text.size()));
  // OpenSSL counts the padding as zero bytes.
  size -= static_cast<int>(text.ends_with("=")) + static_cast<int>(text.ends_with("=="));
  if (size < 0) return std::nullopt;
  bytes.resize(size);
  return bytes;
}

}  // namespace cordon
