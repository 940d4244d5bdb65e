#pragma once

#include "checklist.h"
#include "landlock.h"
#include "seccomp/filter.h"

namespace cordon::sandbox::warden {

// The process that becomes the worker. It confines itself during the set-up, so that its controls
// are on record before it runs anything.
class FirstProcess {
 public:
  struct Confinement {
    const Plan& plan;
    const Ruleset& rules;
    BrokerFilter filter;
    bool root = false;
    // A standard stream that is the worker's pty, or negative.
    int terminal = -1;
    // The cgroup.procs of its cgroup, or negative.
    int cgroup = -1;
    std::optional<std::uint64_t> process_limit;
  };

  // Records in `checklist` what the process reports.
  static Result<FirstProcess> Confine(const Confinement& confinement, Checklist& checklist);

  pid_t pid() const { return pid_; }
  Fd TakeListener() { return std::move(listener_); }

  // Returns once the program is running.
  Status Run() const;

 private:
  pid_t pid_ = -1;
  Fd channel_;
  Fd listener_;
};

}  // namespace cordon::sandbox::warden
