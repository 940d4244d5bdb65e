#include "harness_streams.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "cordon/base/log.h"
#include "cordon/base/text.h"

namespace cordon::supervisor {
namespace {

constexpr std::size_t kDiagnosticsKept = 2048;

// Some harnesses echo the prompt, and Node drops at exit what a full pipe made it queue. A pipe is
// widened only for a long prompt, since all of a user's pipes share one quota.
void MakeRoomForEcho(const Pipe& output, std::string_view input) {
  constexpr std::size_t kUsualSize = 64 << 10;
  constexpr std::size_t kLargestSize = 1 << 20;
  if (input.size() < kUsualSize / 4) return;
  ::fcntl(output.read.get(), F_SETPIPE_SZ, std::min(kUsualSize + 2 * input.size(), kLargestSize));
}

}  // namespace

Result<std::unique_ptr<HarnessStreams>> HarnessStreams::Open(boost::asio::io_context& io,
                                                             const profile::Harness& harness,
                                                             std::string_view input) {
  Fd input_file = CORDON_TRY(MemoryFile(input));
  Pipe out = CORDON_TRY(MakePipe());
  MakeRoomForEcho(out, input);
  Pipe err = CORDON_TRY(MakePipe());
  return std::make_unique<HarnessStreams>(io, harness, std::move(input_file), std::move(out),
                                          std::move(err));
}

HarnessStreams::HarnessStreams(boost::asio::io_context& io, const profile::Harness& harness,
                               Fd input, Pipe out, Pipe err)
    : reader_(harness),
      input_(std::move(input)),
      out_{{io, out.read.Release()},
           std::move(out.write),
           [this](std::string_view text) { reader_.Feed(text); }},
      err_{{io, err.read.Release()}, std::move(err.write), [this](std::string_view text) {
             KeepDiagnostics(text);
           }} {
  for (Stream* stream : {&out_, &err_}) {
    stream->pipe.native_non_blocking(true);
    Pump(*stream);
  }
}

bool HarnessStreams::ReadOnce(Stream& stream) {
  char block[64 * 1024];
  const ssize_t count = ::read(stream.pipe.native_handle(), block, sizeof block);
  if (count > 0) stream.take({block, static_cast<std::size_t>(count)});
  return count > 0;
}

// One read a turn, so that a worker that floods a stream cannot starve the loop.
void HarnessStreams::Pump(Stream& stream) {
  stream.pipe.async_wait(boost::asio::posix::stream_descriptor::wait_read,
                         [&stream](boost::system::error_code error) {
                           if (error) return;
                           ReadOnce(stream);
                           Pump(stream);
                         });
}

void HarnessStreams::KeepDiagnostics(std::string_view text) {
  log::Debug("harness: {}", Trim(text));
  diagnostics_ += text;
  if (diagnostics_.size() > kDiagnosticsKept) {
    diagnostics_.erase(0, diagnostics_.size() - kDiagnosticsKept);
  }
}

harness::Report HarnessStreams::Finish(int exit_code) {
  while (ReadOnce(out_) || ReadOnce(err_)) {
  }
  return reader_.Finish(exit_code, Trim(diagnostics_));
}

}  // namespace cordon::supervisor
