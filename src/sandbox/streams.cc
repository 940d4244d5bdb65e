#include "streams.h"

#include <linux/magic.h>
#include <sys/ioctl.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>

#include "kernel.h"

namespace cordon::sandbox {
namespace {

// Opening /dev/stdout checks the permissions of what is behind it. A nameless pipe can be opened
// only by way of a process that holds it, so its mode guards nothing. Where that cannot be changed,
// as under gVisor, the worker still has the descriptor.
Status OpenPipeToAnyone(int pipe) {
  if (::fchmod(pipe, 0666) != 0 && errno != EPERM) {
    return FailErrno("cannot share a pipe with the worker");
  }
  return {};
}

// A file with no name that anyone may write, as memfd_create makes, has no more to lose than a
// pipe.
bool IsGuardedFile(const struct stat& status) {
  constexpr mode_t kOpen = S_IROTH | S_IWOTH;
  return S_ISREG(status.st_mode) && (status.st_nlink > 0 || (status.st_mode & kOpen) != kOpen);
}

bool IsNamelessPipe(int fd, const struct stat& status) {
  struct statfs filesystem{};
  return S_ISFIFO(status.st_mode) && ::fstatfs(fd, &filesystem) == 0 &&
         filesystem.f_type == PIPEFS_MAGIC;
}

}  // namespace

Result<std::unique_ptr<Streams>> Streams::Prepare(Stdio stdio, bool stranger) {
  auto streams = std::make_unique<Streams>();
  std::array<int, 3>& handed = streams->handed_;
  handed = {stdio.in, stdio.out, stdio.err};
  streams->output_limit_ = stdio.output_limit;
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

  const bool one_file =
      statuses[1].st_dev == statuses[2].st_dev && statuses[1].st_ino == statuses[2].st_ino;
  for (int i = 0; i < 3; ++i) {
    if (IsGuardedFile(statuses.at(i))) {
      // One pipe for both keeps the output in order.
      handed.at(i) = i == 2 && one_file ? handed[1] : CORDON_TRY(streams->Relay(i, stranger));
    } else if (stranger && IsNamelessPipe(handed.at(i), statuses.at(i))) {
      CORDON_TRY(OpenPipeToAnyone(handed.at(i)));
    }
  }
  return streams;
}

// Whoever holds a file's descriptor can change its mode, times and attributes, whatever it was
// opened for, and can open it anew through /proc. So the worker gets a pipe, which this returns.
Result<int> Streams::Relay(int stream, bool stranger) {
  const bool input = stream == 0;
  Pipe pipe = CORDON_TRY(MakePipe());
  Fd& ours = input ? pipe.write : pipe.read;
  if (stranger) CORDON_TRY(OpenPipeToAnyone(ours.get()));
  if (::fcntl(ours.get(), F_SETFL, O_NONBLOCK) != 0) return FailErrno("cannot set up a pipe");
  Fd file = CORDON_TRY(Duplicate(handed_.at(stream)));
  if (!input) {
    routes_.push_back({Pump::Flow::kFromWorker, std::move(ours), std::move(file)});
    return workers_ends_.emplace_back(std::move(pipe.write)).get();
  }
  input_ = {CORDON_TRY(Duplicate(file.get())), ::lseek(file.get(), 0, SEEK_CUR),
            std::move(pipe.read)};
  routes_.push_back({Pump::Flow::kToWorker, std::move(file), std::move(ours)});
  return input_.pipe.get();
}

// The file's position is shared with the caller, who may read on from where the worker left off.
void Streams::GiveBackUnreadInput() const {
  int unread = 0;
  if (!input_.pipe || ::ioctl(input_.pipe.get(), FIONREAD, &unread) != 0) return;
  const int file = input_.file.get();
  // The worker can add to the pipe, by opening it anew.
  ::lseek(file, std::max(input_.start, ::lseek(file, 0, SEEK_CUR) - unread), SEEK_SET);
}

Status Streams::Start(Fd master) {
  if (terminal_) {
    Fd output = CORDON_TRY(Duplicate(master.get()));
    Fd screen = CORDON_TRY(Duplicate(terminal_->screen()));
    routes_.push_back({Pump::Flow::kFromWorker, std::move(output), std::move(screen)});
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
    pumps_.emplace_back(route.flow, std::move(route.from), std::move(route.to), stop_.read.get(),
                        output_limit_);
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

Status Streams::Finish() {
  Status relayed;
  // A byte, because a process forked meanwhile would keep the pipe from closing.
  if (!pumps_.empty() && WriteAll(stop_.write.get(), ".")) {
    for (Pump& pump : pumps_) {
      if (Status pumped = pump.Join(); !pumped) relayed = std::move(pumped);
    }
    pumps_.clear();
    GiveBackUnreadInput();
  }
  RestoreTerminal();
  master_.Reset();
  return relayed;
}

}  // namespace cordon::sandbox
