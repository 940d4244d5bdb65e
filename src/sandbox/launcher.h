#pragma once

#include <sys/types.h>

#include <memory>

#include "cgroup.h"
#include "checklist.h"
#include "streams.h"

namespace cordon::sandbox {

// The supervisor's hold on a sandbox that is being set up, or stands.
struct Launched {
  Checklist checklist;
  std::unique_ptr<Streams> streams;
  std::unique_ptr<Cgroup> cgroup;
  pid_t pid = -1;
  Fd pidfd;
  // Not open if a control failed on this side, as the checklist then shows.
  Fd channel;
  // Whether the process is the Landlock back end's warden, and not a pid 1.
  bool warden = false;
};

void KillInit(const Launched& launched);
// `options` are waitid's, such as WNOHANG.
void ReapInit(const Launched& launched, int options = 0);

// Fails only on a plan that no host could carry out.
Result<Launched> LaunchInit(const Plan& plan, Stdio stdio);

}  // namespace cordon::sandbox
