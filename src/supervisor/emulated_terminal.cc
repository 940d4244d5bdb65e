#include "emulated_terminal.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <tuple>

#include "cordon/base/file.h"

namespace cordon::supervisor {

Result<std::unique_ptr<EmulatedTerminal>> EmulatedTerminal::Open() {
  Fd master = CORDON_TRY(cordon::Open("/dev/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK));
  if (::unlockpt(master.get()) != 0) return FailErrno("cannot unlock a pty");
  Fd slave(::ioctl(master.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC));
  const winsize size{.ws_row = harness::Screen::kRows, .ws_col = harness::Screen::kColumns};
  if (!slave || ::ioctl(master.get(), TIOCSWINSZ, &size) != 0) {
    return FailErrno("cannot open a pty");
  }
  Pipe stop = CORDON_TRY(MakePipe());
  return std::make_unique<EmulatedTerminal>(std::move(master), std::move(slave), std::move(stop));
}

void EmulatedTerminal::Start() {
  reader_ = std::jthread([this] { ReadUntilStopped(); });
}

void EmulatedTerminal::Finish() {
  if (!reader_.joinable()) return;
  std::ignore = WriteAll(stop_.write.get(), ".");
  reader_.join();
}

void EmulatedTerminal::ReadUntilStopped() {
  std::array<pollfd, 2> waited = {
      {{.fd = master_.get(), .events = POLLIN}, {.fd = stop_.read.get(), .events = POLLIN}}};
  std::array<char, 4096> block{};
  while (true) {
    const ssize_t count = ::read(master_.get(), block.data(), block.size());
    if (count > 0) {
      const std::scoped_lock lock(mutex_);
      screen_.Feed({block.data(), static_cast<std::size_t>(count)});
    } else if (errno != EAGAIN || waited[1].revents != 0) {
      return;
    } else {
      ::poll(waited.data(), waited.size(), -1);
    }
  }
}

std::string EmulatedTerminal::Text() const {
  const std::scoped_lock lock(mutex_);
  return screen_.Text();
}

Status EmulatedTerminal::Type(std::string_view key) const {
  return WriteAll(master_.get(), key);
}

}  // namespace cordon::supervisor
