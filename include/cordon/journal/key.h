#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "cordon/journal/state_directory.h"

namespace cordon::journal {

// An Ed25519 key that checks signatures.
struct PublicKey {
  std::array<unsigned char, 32> bytes{};
};

// The key of this state directory. Nothing before its first run.
Result<std::optional<PublicKey>> OwnPublicKey(const StateDirectory& state);
// Makes the state directory's key unless it has one. Safe to race.
Status EnsureKey(const StateDirectory& state);

// As OpenSSL reads and writes a public key.
std::string ToPem(const PublicKey& key);
Result<PublicKey> PublicKeyFromPem(std::string_view pem);

}  // namespace cordon::journal
