#pragma once

#include <functional>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>

#include "cordon/base/fd.h"

namespace cordon::supervisor {

// Blocks the signals that belong to the worker, so that one sent during the set-up waits for it,
// and returns a signalfd for them. Also turns SIGPIPE and SIGXFSZ into errors.
Result<Fd> HoldSignals();

// Whether a signal is a request to end, rather than a message for the worker.
bool AsksToEnd(int signal);

class SignalReader {
 public:
  SignalReader(boost::asio::io_context& io, Fd held, std::function<void(int)> received);

 private:
  void ReadNext();

  boost::asio::posix::stream_descriptor signals_;
  std::function<void(int)> received_;
};

}  // namespace cordon::supervisor
