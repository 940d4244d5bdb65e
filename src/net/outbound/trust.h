#pragma once

#include <memory>
#include <string_view>

#include "cordon/base/result.h"

struct ssl_ctx_st;

namespace cordon::net {

using Trust = std::shared_ptr<ssl_ctx_st>;

// A TLS client context that verifies peers against the host's CA store and `extra_certificates`.
// This is what starts OpenSSL, which takes tens of milliseconds.
Result<Trust> LoadTrust(std::string_view extra_certificates);

}  // namespace cordon::net
