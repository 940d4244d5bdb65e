#pragma once

#include <memory>

#include "cordon/base/environment.h"
#include "cordon/profile/engine.h"
#include "engines/engine.h"
#include "outbound/client.h"

namespace cordon::net::engines {

// An engine that is reached over HTTP: OPA or Omnigent. `token` may be empty.
Result<std::unique_ptr<Engine>> ConnectToServer(boost::asio::io_context& io,
                                                const profile::Engine& settings,
                                                std::string_view token,
                                                const Environment& environment);

}  // namespace cordon::net::engines
