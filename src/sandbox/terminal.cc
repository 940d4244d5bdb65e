#include "terminal.h"

#include <unistd.h>

#include <cstdlib>

#include "kernel.h"

namespace cordon::sandbox {
namespace {

// A terminal that is not our controlling one has no jobs to compete with.
bool InForeground(int terminal) {
  const pid_t group = ::tcgetpgrp(terminal);
  return group < 0 || group == ::getpgrp();
}

// The other programs of a pipeline write to the same terminal, and expect its usual modes.
bool InPipeline(int out) {
  const Result<struct stat> status = StatusOf(out);
  return status && (S_ISFIFO(status->st_mode) || S_ISSOCK(status->st_mode));
}

}  // namespace

std::optional<Terminal> Terminal::Among(const std::array<int, 3>& streams) {
  Terminal terminal;
  for (const int i : {0, 2, 1}) {
    if (::isatty(streams.at(i)) == 0) continue;
    if (i == 0) terminal.keyboard_ = streams[0];
    terminal.screen_ = streams.at(i);
    terminal.substituted_ = i;
  }
  if (terminal.screen_ < 0) return std::nullopt;
  terminal.raw_ = terminal.has_keyboard() && InForeground(terminal.keyboard_) &&
                  !InPipeline(streams[1]) && ::tcgetattr(terminal.keyboard_, &terminal.modes_) == 0;
  return terminal;
}

Result<Fd> Terminal::Substitute() const {
  Fd master = CORDON_TRY(Open("/dev/ptmx", O_RDWR | O_NOCTTY | O_NONBLOCK));
  if (::unlockpt(master.get()) != 0) return FailErrno("cannot unlock a pty");
  const Fd slave(::ioctl(master.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!slave) return FailErrno("cannot open a pty");
  termios modes = modes_;
  if (!raw_) {
    // The real terminal goes on doing these.
    ::tcgetattr(slave.get(), &modes);
    modes.c_oflag &= ~OPOST;
    modes.c_lflag &= ~(ECHO | ISIG);
  }
  if (::tcsetattr(slave.get(), TCSANOW, &modes) != 0) return FailErrno("cannot set up a pty");
  for (const int stream : {0, 1, 2}) {
    if (::isatty(stream) != 0 && ::dup2(slave.get(), stream) < 0) {
      return FailErrno("cannot pass on a pty");
    }
  }
  // A terminal that has hung up since is none to isatty, and must not be taken for the pty.
  if (::isatty(substituted_) == 0) return Fail("the terminal has hung up");
  return master;
}

Result<Fd> Terminal::OpenKeyboard() const {
  // A read must not block when another program took the keys first. After su, the terminal is
  // another user's and cannot be opened again.
  return Open(fmt::format("/proc/self/fd/{}", keyboard_), O_RDONLY | O_NOCTTY | O_NONBLOCK)
      .or_else([&](const Error&) { return Duplicate(keyboard_); });
}

void Terminal::CopySizeTo(int master) const {
  winsize size{};
  if (::ioctl(screen_, TIOCGWINSZ, &size) == 0) ::ioctl(master, TIOCSWINSZ, &size);
}

void Terminal::MakeRaw() const {
  if (!raw_ || !InForeground(keyboard_)) return;
  termios raw = modes_;
  ::cfmakeraw(&raw);
  ::tcsetattr(keyboard_, TCSANOW, &raw);
}

void Terminal::Restore() const {
  if (raw_ && InForeground(keyboard_)) ::tcsetattr(keyboard_, TCSANOW, &modes_);
}

}  // namespace cordon::sandbox
