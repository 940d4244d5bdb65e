#pragma once

#include <sys/types.h>

#include <utility>

#include "cordon/base/fd.h"
#include "cordon/base/untrusted.h"

namespace cordon::net::engines {

// A program and whatever it starts, all killed when this object or this process goes.
//
// The killing is left to a guardian process, because a supervisor that has confined itself may no
// longer signal them, and one that is killed does nothing at all.
class ProcessGroup {
 public:
  // The program runs in "/" and shares this process's standard error.
  static Result<ProcessGroup> Start(const Invocation& invocation, int input, int output);

  ProcessGroup(ProcessGroup&&) noexcept = default;
  ~ProcessGroup();

 private:
  ProcessGroup(pid_t guardian, Fd lifeline) : guardian_(guardian), lifeline_(std::move(lifeline)) {}

  pid_t guardian_;
  Fd lifeline_;
};

}  // namespace cordon::net::engines
