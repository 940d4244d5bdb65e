#include "egress/tls_hello.h"

#include "egress/byte_reader.h"

namespace cordon::net {
namespace {

constexpr std::size_t kClientHello = 1;
constexpr std::size_t kServerNameExtension = 0;

Failure MalformedHello() {
  return Fail("its TLS hello is malformed");
}

Result<std::string> NameInHello(std::string_view body) {
  ByteReader hello(body);
  hello.Take(2 + 32);  // the version and the random
  hello.Sized(1);      // the session id
  hello.Sized(2);      // the cipher suites
  hello.Sized(1);      // the compression methods
  ByteReader extensions(hello.rest().empty() ? "" : hello.Sized(2));
  std::string name;
  while (!extensions.rest().empty()) {
    const std::size_t type = extensions.Number(2);
    ByteReader extension(extensions.Sized(2));
    if (type != kServerNameExtension) continue;
    ByteReader names(extension.Sized(2));
    if (!name.empty() || names.Number(1) != 0) return MalformedHello();
    name = names.Sized(2);
    if (name.empty() || !names.rest().empty() || !extension.rest().empty()) return MalformedHello();
  }
  if (!hello.ok() || !hello.rest().empty() || !extensions.ok()) return MalformedHello();
  return name;
}

}  // namespace

Result<std::optional<std::string>> ServerNameOf(std::string_view stream) {
  // A handshake message may be split over any number of records.
  std::string handshake;
  for (ByteReader records(stream); !records.rest().empty();) {
    if (records.Number(1) != kTlsHandshake) return MalformedHello();
    records.Take(2);
    handshake += records.Sized(2);

    ByteReader message(handshake);
    const std::size_t type = message.Number(1);
    const std::string_view body = message.Sized(3);
    if (!message.ok()) continue;
    if (type != kClientHello) return MalformedHello();
    return CORDON_TRY(NameInHello(body));
  }
  return std::nullopt;
}

}  // namespace cordon::net
