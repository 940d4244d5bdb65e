#include "cordon/journal/key.h"

#include <sodium.h>
#include <sys/random.h>
#include <unistd.h>

#include <algorithm>

#include "cordon/base/json.h"
#include "cordon/base/text.h"
#include "signature.h"
#include "tail.h"

// sodium_init is never called. It picks implementations by probing the processor, which is slow in
// a virtual machine, and seeds a generator; Ed25519 has one implementation and needs no randomness.
namespace cordon::journal {
namespace {

constexpr std::string_view kSignatureOpening = R"(,"signature":)";
constexpr std::string_view kPemOpening = "-----BEGIN PUBLIC KEY-----";
constexpr std::string_view kPemClosing = "-----END PUBLIC KEY-----";
// RFC 8410's SubjectPublicKeyInfo up to the key. Being twelve bytes, it encodes on its own.
constexpr std::string_view kPemAlgorithm = "MCowBQYDK2VwAyEA";

using Signature = std::array<unsigned char, crypto_sign_BYTES>;

const unsigned char* AsBytes(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

class SecretKey {
 public:
  SecretKey() = default;
  SecretKey(const SecretKey&) = delete;
  SecretKey& operator=(const SecretKey&) = delete;
  ~SecretKey() { ::sodium_memzero(bytes_.data(), bytes_.size()); }

  Status Generate() {
    std::array<unsigned char, crypto_sign_SEEDBYTES> seed{};
    if (::getentropy(seed.data(), seed.size()) != 0) return FailErrno("cannot make a signing key");
    PublicKey unused;
    ::crypto_sign_seed_keypair(unused.bytes.data(), reinterpret_cast<unsigned char*>(bytes_.data()),
                               seed.data());
    ::sodium_memzero(seed.data(), seed.size());
    return {};
  }

  Status Load(const Path& path) {
    const Fd fd = CORDON_TRY(Open(path, O_RDONLY));
    if (ReadAt(fd.get(), bytes_, 0) == bytes_.size()) return {};
    return Fail("the signing key {} is damaged; restore it, or remove it to have a new one made",
                path);
  }

  Status Save(const Path& path) const {
    const Fd fd = CORDON_TRY(Open(path, O_WRONLY | O_CREAT | O_EXCL, 0600));
    if (!WriteAll(fd.get(), text()) || ::fsync(fd.get()) != 0) {
      return FailErrno("cannot write {}", path);
    }
    return {};
  }

  PublicKey Public() const {
    PublicKey key;
    ::crypto_sign_ed25519_sk_to_pk(key.bytes.data(), AsBytes(text()));
    return key;
  }

  Signature Sign(std::string_view message) const {
    Signature signature{};
    ::crypto_sign_detached(signature.data(), nullptr, AsBytes(message), message.size(),
                           AsBytes(text()));
    return signature;
  }

 private:
  std::string_view text() const { return {bytes_.data(), bytes_.size()}; }

  std::array<char, crypto_sign_SECRETKEYBYTES> bytes_{};
};

Path KeyPath(const StateDirectory& state) {
  return state.path() / "signing.key";
}

std::string SignatureSuffix(const PublicKey& key, const Signature& signature) {
  return fmt::format(R"({}{{"algorithm":"ed25519","key":"{}","value":"{}"}}}})", kSignatureOpening,
                     Hex(key.bytes), Hex(signature));
}

}  // namespace

Status EnsureKey(const StateDirectory& state) {
  const Path path = KeyPath(state);
  if (::access(path.c_str(), F_OK) == 0) return {};
  CORDON_TRY(MakeDirectories(state.path()));
  SecretKey key;
  CORDON_TRY(key.Generate());

  // Unlike rename, link never replaces: of several first runs one wins, with a complete file.
  const Path draft = fmt::format("{}.{}", path, Hex(key.Public().bytes));
  Status status = key.Save(draft);
  if (status && ::link(draft.c_str(), path.c_str()) != 0 && errno != EEXIST) {
    status = FailErrno("cannot make {}", path);
  }
  ::unlink(draft.c_str());
  CORDON_TRY(status);
  const Fd directory = CORDON_TRY(Open(state.path(), O_RDONLY | O_DIRECTORY));
  if (::fsync(directory.get()) != 0) return FailErrno("cannot sync {}", state.path());
  return {};
}

Result<std::optional<PublicKey>> OwnPublicKey(const StateDirectory& state) {
  SecretKey key;
  const Status loaded = key.Load(KeyPath(state));
  if (loaded) return key.Public();
  if (loaded.error().code == ENOENT) return std::nullopt;
  return Failure(loaded.error());
}

std::string ToPem(const PublicKey& key) {
  char encoded[sodium_base64_ENCODED_LEN(sizeof key.bytes, sodium_base64_VARIANT_ORIGINAL)];
  const char* text = ::sodium_bin2base64(encoded, sizeof encoded, key.bytes.data(),
                                         key.bytes.size(), sodium_base64_VARIANT_ORIGINAL);
  return fmt::format("{}\n{}{}\n{}\n", kPemOpening, kPemAlgorithm, text, kPemClosing);
}

Result<PublicKey> PublicKeyFromPem(std::string_view pem) {
  const std::vector<std::string_view> lines = Split(Trim(pem), '\n');
  if (lines.size() == 3 && Trim(lines[0]) == kPemOpening && lines[1].starts_with(kPemAlgorithm) &&
      lines[2] == kPemClosing) {
    const std::string_view encoded = Trim(lines[1].substr(kPemAlgorithm.size()));
    PublicKey key;
    std::size_t size = 0;
    if (::sodium_base642bin(key.bytes.data(), key.bytes.size(), encoded.data(), encoded.size(),
                            nullptr, &size, nullptr, sodium_base64_VARIANT_ORIGINAL) == 0 &&
        size == key.bytes.size()) {
      return key;
    }
  }
  return Fail("not an Ed25519 public key as `cordon key` prints one");
}

Result<std::string> Sign(std::string_view object, const StateDirectory& state) {
  CORDON_TRY(EnsureKey(state));
  SecretKey key;
  CORDON_TRY(key.Load(KeyPath(state)));
  object.remove_suffix(1);
  return std::string(object) + SignatureSuffix(key.Public(), key.Sign(object));
}

PublicKey NamedKey(const Json& record) {
  const std::string hex(StringMember(Member(record, "signature"), "key"));
  PublicKey key;
  const int failed = ::sodium_hex2bin(key.bytes.data(), key.bytes.size(), hex.data(), hex.size(),
                                      nullptr, nullptr, nullptr);
  return failed == 0 ? key : PublicKey();
}

Status CheckSignature(std::string_view object, const PublicKey& key) {
  const std::size_t start = object.rfind(kSignatureOpening);
  if (start == std::string_view::npos) return Fail("it is not signed");
  const std::string_view message = object.substr(0, start);
  const std::string_view suffix = object.substr(start);
  const std::string_view member = suffix.substr(kSignatureOpening.size());
  const Json claim = ParseJson(member.substr(0, member.size() - 1)).value_or(Json());

  const std::string_view signer = StringMember(claim, "key");
  if (!signer.empty() && signer != Hex(key.bytes)) {
    return Fail(
        "it names the key {}, not the trusted key {}; for a journal from another machine, give "
        "--key",
        Abbreviate(signer, 16), Abbreviate(Hex(key.bytes), 16));
  }
  const std::string_view value = StringMember(claim, "value");
  Signature signature{};
  // The signature cannot cover its own spelling, so only one spelling is accepted.
  if (value.empty() ||
      ::sodium_hex2bin(signature.data(), signature.size(), value.data(), value.size(), nullptr,
                       nullptr, nullptr) != 0 ||
      suffix != SignatureSuffix(key, signature) ||
      ::crypto_sign_verify_detached(signature.data(), AsBytes(message), message.size(),
                                    key.bytes.data()) != 0) {
    return Fail("its signature does not match: it was changed, or the chain before it was rebuilt");
  }
  return {};
}

}  // namespace cordon::journal
