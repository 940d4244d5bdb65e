#include "cordon/sandbox/sandbox.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/process/v2/process_handle.hpp>

#include "cordon/base/pidfd.h"
#include "cordon/base/subprocess.h"
#include "launcher.h"
#include "protocol.h"
#include "warden/family.h"
#include "warden/warden.h"

namespace cordon::sandbox {

class Sandbox::Process {
 public:
  Process(std::unique_ptr<Launched> launched, const Plan& plan) : launched_(std::move(launched)) {
    for (const Listener& listener : plan.listeners) listener_names_.push_back(listener.name);
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  ~Process() {
    if (!launched_->pidfd) return;
    Kill();
    // After the worker's end, pid 1 lasts only while the kernel tears down its namespaces.
    ReapInit(*launched_, ended_ && !launched_->cgroup ? WNOHANG : 0);
  }

  Readiness AwaitReady() {
    Readiness readiness;
    if (!launched_->failed) {
      if (const Status taken = TakeReport(readiness); !taken) {
        launched_->checklist.RecordFailure(
            launched_->warden ? ControlId::kProcessTree : ControlId::kPidNamespace, taken.error());
      }
    }
    readiness.controls = launched_->checklist.Controls();
    return readiness;
  }

  Status Start(boost::asio::io_context& io, Observer observer) {
    if (!ready_ || watches_) return Fail("the sandbox is not ready to start");
    observer_ = std::move(observer);
    Fd handle = CORDON_TRY(Duplicate(pidfd()));
    watches_ = std::make_shared<Watches>(io, launched_->pid, std::move(handle),
                                         std::move(launched_->channel));
    if (launched_->warden) own_children_ = warden::Children();
    FollowJobControl();
    CORDON_TRY(launched_->streams->Start(std::move(master_)));
    CORDON_TRY(Tell(watches_->channel.native_handle(), Word::kRun));
    started_ = true;
    Listen();
    return {};
  }

  void Signal(int number) {
    if (!watches_ || !Tell(watches_->channel.native_handle(), Word::kSignal, number)) Kill();
  }

  // Until it is told to run the worker, the warden listens for nothing else.
  void Kill() const { SignalPidfd(pidfd(), started_ ? kill_signal() : SIGKILL); }

  int kill_signal() const { return launched_->warden ? warden::kKillWorkerSignal : SIGKILL; }

  int pidfd() const { return launched_->pidfd.get(); }

 private:
  // All that is waited for on the event loop, from the worker's start to its end.
  struct Watches {
    Watches(boost::asio::io_context& io, pid_t pid, Fd pidfd, Fd socket)
        : init(io.get_executor(), pid, pidfd.Release()),
          channel(io, socket.Release()),
          job_control(io, SIGWINCH, SIGCONT, SIGTSTP) {}

    boost::process::v2::process_handle init;
    boost::asio::posix::stream_descriptor channel;
    boost::asio::signal_set job_control;
  };

  // A handler can be queued already when the run ends, or when this object goes.
  template <typename Handler>
  auto WhileRunning(Handler handler) {
    return [running = std::weak_ptr(watches_), handler](auto... results) {
      if (!running.expired()) handler(results...);
    };
  }

  Status TakeReport(Readiness& readiness) {
    Note report = CORDON_TRY(Hear(launched_->channel.get()));
    CORDON_TRY(launched_->checklist.Decode(report.text));
    if (report.descriptors.empty()) return {};
    auto next = report.descriptors.begin();
    readiness.root = std::move(*next++);
    for (const std::string& name : listener_names_) readiness.listeners[name] = std::move(*next++);
    if (next != report.descriptors.end()) master_ = std::move(*next);
    ready_ = true;
    return {};
  }

  void Listen() {
    watches_->channel.async_wait(boost::asio::posix::descriptor_base::wait_read,
                                 WhileRunning([this](auto) { HearInit(); }));
  }

  void HearInit() {
    Result<Note> note = Hear(watches_->channel.native_handle());
    if (!note && note.error().code == EAGAIN) {
      Listen();
    } else if (!note) {
      AwaitDeath();
    } else if (note->word == Word::kExited) {
      End({note->number, std::move(note->text)});
    } else {
      Listen();
      Breach(note->word == Word::kOutOfMemory ? journal::CauseCode::kMemoryLimit
                                              : journal::CauseCode::kControlFailed,
             static_cast<ControlId>(note->number), std::move(note->text));
    }
  }

  // pid 1 was killed. It can be reaped only when every other process of its namespace is dead.
  void AwaitDeath() {
    Kill();
    watches_->init.async_wait(WhileRunning([this](boost::system::error_code error, int status) {
      // A warden that was killed has left the worker's processes to this one.
      if (launched_->warden) warden::KillDescendants(own_children_);
      End({error ? 128 + SIGKILL : ExitCodeOf(status)});
    }));
  }

  void FollowJobControl() {
    watches_->job_control.async_wait(WhileRunning([this](auto, int number) {
      if (number == SIGTSTP) Suspend();
      launched_->streams->FollowTerminal();
      FollowJobControl();
    }));
  }

  // The worker is in another session, which the caller's Ctrl-Z does not reach. Returns when Cordon
  // is continued, or at once if it has no shell that could continue it.
  void Suspend() {
    Signal(SIGSTOP);
    launched_->streams->RestoreTerminal();
    const struct sigaction stop{};
    struct sigaction handled{};
    ::sigaction(SIGTSTP, &stop, &handled);
    ::raise(SIGTSTP);
    ::sigaction(SIGTSTP, &handled, nullptr);
    Signal(SIGCONT);
  }

  void Breach(journal::CauseCode code, ControlId control, std::string detail) {
    if (const auto breached = std::exchange(observer_.breached, nullptr)) {
      breached({.code = code, .control = std::string(Name(control)), .detail = std::move(detail)});
    }
  }

  void End(Exit exit) {
    ended_ = true;
    watches_.reset();
    if (const Status relayed = launched_->streams->Finish(); !relayed) {
      exit = {exit.code == 0 ? 1 : exit.code, relayed.error().message};
    }
    if (launched_->cgroup && launched_->cgroup->RanOutOfMemory()) {
      Breach(journal::CauseCode::kMemoryLimit, ControlId::kMemoryLimit,
             "the worker reached its cgroup's memory.max");
    }
    std::exchange(observer_.exited, nullptr)(std::move(exit));
  }

  std::unique_ptr<Launched> launched_;
  std::vector<std::string> listener_names_;
  Fd master_;
  bool ready_ = false;
  bool started_ = false;
  bool ended_ = false;
  std::vector<pid_t> own_children_;
  Observer observer_;
  std::shared_ptr<Watches> watches_;
};

Result<Sandbox> Sandbox::Create(const Plan& plan, Stdio stdio, Hull hull) {
  std::unique_ptr<Launched> launched = std::move(hull).TakeFor(plan);
  if (!launched) launched = CORDON_TRY(BeginLaunch(OutlineOf(plan)));
  CORDON_TRY(CompleteLaunch(plan, stdio, *launched));
  return Sandbox(std::make_unique<Process>(std::move(launched), plan));
}

Sandbox::Sandbox(std::unique_ptr<Process> process) : process_(std::move(process)) {}
Sandbox::Sandbox(Sandbox&&) noexcept = default;
Sandbox::~Sandbox() = default;

Readiness Sandbox::AwaitReady() {
  return process_->AwaitReady();
}

Status Sandbox::Start(boost::asio::io_context& io, Observer observer) {
  return process_->Start(io, std::move(observer));
}

void Sandbox::Signal(int number) {
  process_->Signal(number);
}
void Sandbox::Kill() {
  process_->Kill();
}
int Sandbox::pidfd() const {
  return process_->pidfd();
}
int Sandbox::kill_signal() const {
  return process_->kill_signal();
}

void RaiseDescriptorLimit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace cordon::sandbox
