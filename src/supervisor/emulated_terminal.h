#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "cordon/base/fd.h"
#include "cordon/harness/screen.h"
#include "cordon/sandbox/sandbox.h"

namespace cordon::supervisor {

// A terminal with no person at it: a pty, and the screen that its output would make. It is read on
// a thread of its own, so that a flood costs the event loop nothing, and so that the sandbox can
// drain its relay while the loop waits for that.
class EmulatedTerminal {
 public:
  static Result<std::unique_ptr<EmulatedTerminal>> Open();

  EmulatedTerminal(Fd master, Fd slave, Pipe stop)
      : master_(std::move(master)), slave_(std::move(slave)), stop_(std::move(stop)) {}
  ~EmulatedTerminal() { Finish(); }

  sandbox::Stdio worker_ends() const { return {slave_.get(), slave_.get(), slave_.get()}; }

  // Call after the sandbox is created, which allows no other thread.
  void Start();
  // Reads what is left, and no more.
  void Finish();

  std::string Text() const;
  Status Type(std::string_view key) const;

 private:
  void ReadUntilStopped();

  Fd master_;
  Fd slave_;
  Pipe stop_;
  mutable std::mutex mutex_;
  harness::Screen screen_;  // guarded by mutex_
  std::jthread reader_;
};

}  // namespace cordon::supervisor
