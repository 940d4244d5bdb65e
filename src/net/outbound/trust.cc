#include "outbound/trust.h"

#include <array>

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

namespace cordon::net {
namespace {

// The path compiled into OpenSSL is that of the distribution which built this program.
constexpr std::array kCaBundles = {
    "/etc/ssl/certs/ca-certificates.crt",  // Debian, Ubuntu, Alpine, Arch, NixOS
    "/etc/pki/tls/certs/ca-bundle.crt",    // Fedora, RHEL, Amazon Linux
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",
    "/etc/ssl/ca-bundle.pem",  // openSUSE
    "/etc/ssl/cert.pem",
};

Status AddCertificates(SSL_CTX* context, std::string_view pem) {
  if (pem.empty()) return {};
  const std::unique_ptr<BIO, decltype(&::BIO_free)> text(
      ::BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), &::BIO_free);
  while (X509* certificate = ::PEM_read_bio_X509_AUX(text.get(), nullptr, nullptr, nullptr)) {
    ::X509_STORE_add_cert(::SSL_CTX_get_cert_store(context), certificate);
    ::X509_free(certificate);
  }
  const bool at_end = ERR_GET_REASON(::ERR_peek_last_error()) == PEM_R_NO_START_LINE;
  ::ERR_clear_error();
  if (!at_end) return Fail("an extra CA file holds a damaged certificate");
  return {};
}

}  // namespace

Result<Trust> LoadTrust(std::string_view extra_certificates) {
  // The host's openssl.cnf may name modules, which a static program cannot load.
  ::OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
  Trust trust(::SSL_CTX_new(::TLS_client_method()), &::SSL_CTX_free);
  if (!trust) return Fail("cannot start OpenSSL");
  SSL_CTX_set_min_proto_version(trust.get(), TLS1_2_VERSION);
  ::SSL_CTX_set_verify(trust.get(), SSL_VERIFY_PEER, nullptr);

  for (const char* bundle : kCaBundles) {
    if (::SSL_CTX_load_verify_file(trust.get(), bundle) == 1) break;
  }
  ::ERR_clear_error();
  CORDON_TRY(AddCertificates(trust.get(), extra_certificates));
  return trust;
}

}  // namespace cordon::net
