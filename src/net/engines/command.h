#pragma once

#include <memory>

#include "cordon/base/untrusted.h"
#include "engines/engine.h"

namespace boost::asio {
class io_context;
}

namespace cordon::net::engines {

// An engine that reads questions on its standard input and writes answers, one JSON object a line.
Result<std::unique_ptr<Engine>> StartCommand(boost::asio::io_context& io,
                                             const Invocation& invocation, Duration timeout);

}  // namespace cordon::net::engines
