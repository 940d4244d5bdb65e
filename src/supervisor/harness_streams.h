#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>

#include "cordon/harness/output.h"
#include "cordon/sandbox/sandbox.h"

namespace cordon::supervisor {

// The standard streams of a headless harness.
class HarnessStreams {
 public:
  static Result<std::unique_ptr<HarnessStreams>> Open(boost::asio::io_context& io,
                                                      const profile::Harness& harness,
                                                      std::string_view input);

  HarnessStreams(boost::asio::io_context& io, const profile::Harness& harness, Fd input, Pipe out,
                 Pipe err);

  sandbox::Stdio worker_ends() const { return {input_.get(), out_.end.get(), err_.end.get()}; }

  void OnRefusal(harness::OutputReader::RefusalListener listener) {
    reader_.OnRefusal(std::move(listener));
  }

  // Call once the worker is dead. If it gave no reason for failing, its last diagnostics are one.
  harness::Report Finish(int exit_code);

 private:
  struct Stream {
    boost::asio::posix::stream_descriptor pipe;
    Fd end;
    std::function<void(std::string_view)> take;
  };

  // False once the pipe is empty.
  static bool ReadOnce(Stream& stream);
  static void Pump(Stream& stream);
  void KeepDiagnostics(std::string_view text);

  harness::OutputReader reader_;
  std::string diagnostics_;
  Fd input_;
  Stream out_;
  Stream err_;
};

}  // namespace cordon::supervisor
