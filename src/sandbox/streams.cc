#include "streams.h"

#include <linux/magic.h>
#include <sys/vfs.h>

#include "kernel.h"

namespace cordon::sandbox {

Result<std::unique_ptr<Streams>> Streams::Prepare(Stdio stdio, bool stranger) {
  auto streams = std::make_unique<Streams>();
  std::array<int, 3>& handed = streams->handed_;
  handed = {stdio.in, stdio.out, stdio.err};
  std::array<struct stat, 3> statuses{};
  for (int i = 0; i < 3; ++i) {
    statuses.at(i) = CORDON_TRY(StatusOf(handed.at(i)));
    if (S_ISDIR(statuses.at(i).st_mode)) {
      return Fail("standard stream {} is a directory, which would lead out of the sandbox", i);
    }
  }
  streams->terminal_ = Terminal::Among(handed);
  if (streams->terminal_ && streams->terminal_->has_keyboard()) {
    streams->keyboard_ = CORDON_TRY(streams->terminal_->OpenKeyboard());
  }
  if (!stranger) return streams;

  CORDON_TRY(streams->OpenToStranger(0, statuses[0]));
  CORDON_TRY(streams->OpenToStranger(1, statuses[1]));
  const bool one_file =
      statuses[1].st_dev == statuses[2].st_dev && statuses[1].st_ino == statuses[2].st_ino;
  if (one_file && handed[1] != stdio.out) {
    handed[2] = handed[1];  // which keeps the output in order
  } else {
    CORDON_TRY(streams->OpenToStranger(2, statuses[2]));
  }
  return streams;
}

// Opening /dev/stdout checks the permissions of what is behind it. A nameless pipe can be opened
// only by way of a process that holds it, so its mode guards nothing. A file is left as it is, and
// reached through such a pipe.
Status Streams::OpenToStranger(int stream, const struct stat& status) {
  constexpr mode_t kAnyone = 0666;
  int& handed = handed_.at(stream);
  struct statfs filesystem{};
  if (S_ISFIFO(status.st_mode) && ::fstatfs(handed, &filesystem) == 0 &&
      filesystem.f_type == PIPEFS_MAGIC && ::fchmod(handed, kAnyone) != 0) {
    return FailErrno("cannot share a pipe with the worker");
  }
  const bool input = stream == 0;
  if (!S_ISREG(status.st_mode) || (status.st_mode & (input ? S_IROTH : S_IWOTH)) != 0) return {};

  Pipe pipe = CORDON_TRY(MakePipe());
  Fd& ours = input ? pipe.write : pipe.read;
  if (::fchmod(ours.get(), kAnyone) != 0 || ::fcntl(ours.get(), F_SETFL, O_NONBLOCK) != 0) {
    return FailErrno("cannot share a pipe with the worker");
  }
  Fd file = CORDON_TRY(Duplicate(handed));
  routes_.push_back(input ? Route{Pump::Flow::kToWorker, std::move(file), std::move(ours)}
                          : Route{Pump::Flow::kFromWorker, std::move(ours), std::move(file)});
  handed = workers_ends_.emplace_back(std::move(input ? pipe.read : pipe.write)).get();
  return {};
}

Status Streams::Start(Fd master) {
  if (terminal_) {
    routes_.push_back({Pump::Flow::kFromWorker, CORDON_TRY(Duplicate(master.get())),
                       CORDON_TRY(Duplicate(terminal_->screen()))});
    if (keyboard_) {
      Fd pty = CORDON_TRY(Duplicate(master.get()));
      routes_.push_back({Pump::Flow::kKeyboard, std::move(keyboard_), std::move(pty)});
    }
    master_ = std::move(master);
    FollowTerminal();
  }
  if (routes_.empty()) return {};
  stop_ = CORDON_TRY(MakePipe());
  for (Route& route : routes_) {
    pumps_.emplace_back(route.flow, std::move(route.from), std::move(route.to), stop_.read.get());
  }
  return {};
}

void Streams::FollowTerminal() const {
  if (!master_) return;
  terminal_->MakeRaw();
  terminal_->CopySizeTo(master_.get());
}

void Streams::RestoreTerminal() const {
  if (master_) terminal_->Restore();
}

void Streams::Finish() {
  // A byte, because a process forked meanwhile would keep the pipe from closing.
  if (!pumps_.empty() && WriteAll(stop_.write.get(), ".")) pumps_.clear();
  RestoreTerminal();
  master_.Reset();
}

}  // namespace cordon::sandbox
