#include "signals.h"

#include <sys/signalfd.h>
#include <unistd.h>

#include <csignal>
#include <utility>

namespace cordon::supervisor {

Result<Fd> HoldSignals() {
  ::signal(SIGPIPE, SIG_IGN);
  ::signal(SIGXFSZ, SIG_IGN);
  // Were it inherited as ignored, the kernel would reap our children and lose their statuses.
  ::signal(SIGCHLD, SIG_DFL);

  sigset_t held;
  ::sigemptyset(&held);
  for (const int number : {SIGTERM, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2}) ::sigaddset(&held, number);
  // A blocked signal is queued even when ignored, which would undo `nohup`.
  struct sigaction hangup{};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) ::sigaddset(&held, SIGHUP);

  ::sigprocmask(SIG_BLOCK, &held, nullptr);
  Fd signals(::signalfd(-1, &held, SFD_CLOEXEC | SFD_NONBLOCK));
  if (!signals) return FailErrno("cannot watch for signals");
  return signals;
}

bool AsksToEnd(int signal) {
  return signal != SIGUSR1 && signal != SIGUSR2;
}

SignalReader::SignalReader(boost::asio::io_context& io, Fd held, std::function<void(int)> received)
    : signals_(io, held.Release()), received_(std::move(received)) {
  ReadNext();
}

void SignalReader::ReadNext() {
  signals_.async_wait(boost::asio::posix::stream_descriptor::wait_read,
                      [this](boost::system::error_code error) {
                        if (error) return;
                        signalfd_siginfo info{};
                        while (::read(signals_.native_handle(), &info, sizeof info) > 0) {
                          received_(static_cast<int>(info.ssi_signo));
                        }
                        ReadNext();
                      });
}

}  // namespace cordon::supervisor
