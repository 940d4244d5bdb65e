#include "pump.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <string_view>
#include <utility>

#include "cordon/base/file.h"
#include "outlet.h"

namespace cordon::sandbox {
namespace {

using PumpBuffer = std::array<char, 65536>;

// What happened to `fd`, or 0 once the pump is to stop.
int AwaitOrStop(int fd, short events, int stop) {
  pollfd waited[] = {{.fd = fd, .events = events}, {.fd = stop, .events = POLLIN}};
  if (TEMP_FAILURE_RETRY(::poll(waited, 2, -1)) < 0 || waited[1].revents != 0) return 0;
  return waited[0].revents;
}

Status PumpFromWorker(int from, int to, int stop, std::optional<std::uint64_t> limit) {
  PumpBuffer buffer;
  Outlet outlet(to, limit);
  const bool terminal = ::isatty(to) != 0;
  for (bool running = true;;) {
    const ssize_t count = ::read(from, buffer.data(), buffer.size());
    if (count > 0) {
      // Closing a pipe tells the worker of the failure. A terminal that has gone sends SIGHUP.
      const Status written = outlet.Write(std::string_view(buffer.data(), count));
      if (!written && !terminal) {
        return FailCode(written.error().code, "cannot write the worker's output");
      }
    } else if (count < 0 && errno == EAGAIN && running) {
      running = AwaitOrStop(from, POLLIN, stop) != 0;
    } else {
      return outlet.Finish();
    }
  }
}

// Returns how many bytes were left when the pump had to stop.
std::size_t Deliver(int to, std::string_view data, int stop) {
  while (!data.empty()) {
    const ssize_t count = ::write(to, data.data(), data.size());
    if (count >= 0) {
      data.remove_prefix(count);
    } else if (errno != EAGAIN || AwaitOrStop(to, POLLOUT, stop) != POLLOUT) {
      break;
    }
  }
  return data.size();
}

Status PumpToWorker(int from, int to, int stop) {
  PumpBuffer buffer;
  while (true) {
    const ssize_t count = ::read(from, buffer.data(), buffer.size());
    if (count == 0) return {};
    if (count < 0) return FailErrno("cannot read the worker's input");
    if (const std::size_t left = Deliver(to, std::string_view(buffer.data(), count), stop)) {
      ::lseek(from, -static_cast<off_t>(left), SEEK_CUR);
      return {};
    }
  }
}

void PumpKeyboard(int from, int to, int stop) {
  PumpBuffer buffer;
  while (AwaitOrStop(from, POLLIN, stop) == POLLIN) {
    ssize_t count = ::read(from, buffer.data(), buffer.size());
    if (count < 0) {
      // In the background, the keys are another job's. Nothing says when that changes.
      constexpr int kPauseMilliseconds = 100;
      pollfd stopped{.fd = stop, .events = POLLIN};
      ::poll(&stopped, 1, kPauseMilliseconds);
      continue;
    }
    if (termios modes{}; count == 0 && ::tcgetattr(to, &modes) == 0) {
      buffer[count++] = static_cast<char>(modes.c_cc[VEOF]);
    }
    if (Deliver(to, std::string_view(buffer.data(), count), stop) != 0) return;
  }
}

}  // namespace

Pump::Pump(Flow flow, Fd from, Fd to, int stop, std::optional<std::uint64_t> limit) {
  // With SIGTTIN, SIGTTOU and SIGPIPE blocked, calls fail where they would stop or end Cordon.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  thread_ = std::jthread(
      [this, flow, stop, limit](Fd source, Fd sink) {
        if (flow == Flow::kFromWorker) {
          outcome_ = PumpFromWorker(source.get(), sink.get(), stop, limit);
        }
        if (flow == Flow::kToWorker) outcome_ = PumpToWorker(source.get(), sink.get(), stop);
        if (flow == Flow::kKeyboard) PumpKeyboard(source.get(), sink.get(), stop);
      },
      std::move(from), std::move(to));
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

Status Pump::Join() {
  thread_.join();
  return outcome_;
}

}  // namespace cordon::sandbox
