#include "cordon/base/sha256.h"

// OpenSSL 3 prefers its EVP interface, whose first use spends milliseconds loading providers. The
// older functions run the same assembly with no start-up.
#define OPENSSL_API_COMPAT 10101
#include <openssl/sha.h>

#include "cordon/base/text.h"

namespace cordon {

std::string Sha256Hex(std::string_view data) {
  SHA256_CTX context;
  unsigned char digest[SHA256_DIGEST_LENGTH];
  SHA256_Init(&context);
  SHA256_Update(&context, data.data(), data.size());
  SHA256_Final(digest, &context);
  return Hex(digest);
}

}  // namespace cordon
