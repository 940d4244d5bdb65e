#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cordon/base/result.h"

namespace cordon::net {

// An http or https URL. No part but `user_info` holds a space or a control character.
struct Url {
  bool tls = false;
  std::string host;  // lower case, and with no brackets around an IPv6 address
  std::uint16_t port = 0;
  std::string target;     // the path and query; at least "/"
  std::string user_info;  // "user:password", decoded

  // "host:port", as CONNECT takes it.
  std::string Endpoint() const;
  // The same without a default port, as the Host field takes it.
  std::string Authority() const;
  // "https://host". It holds no credential, so it is fit for messages and records.
  std::string Origin() const;
};

// An error does not quote the text, which may hold a password.
Result<Url> ParseUrl(std::string_view text);

}  // namespace cordon::net
