#pragma once

#include <sys/types.h>

#include <memory>
#include <optional>

#include "cgroup.h"
#include "checklist.h"
#include "cordon/sandbox/hull.h"
#include "identity.h"
#include "streams.h"

namespace cordon::sandbox {

// The supervisor's hold on a sandbox that is being set up, or stands.
struct Launched {
  Launched(Checklist list, bool has_warden) : checklist(std::move(list)), warden(has_warden) {}
  // Kills and reaps the process, unless `pidfd` has been reset.
  ~Launched();

  Checklist checklist;
  // Whether the process is the Landlock back end's warden, and not a pid 1.
  bool warden;
  // A control has failed on this side, as the checklist shows.
  bool failed = false;
  Identity identity;
  // Why root's worker cannot be a stranger, once that is known.
  std::optional<Error> no_stranger;
  std::unique_ptr<Streams> streams;
  std::unique_ptr<Cgroup> cgroup;
  pid_t pid = -1;
  Fd pidfd;
  Fd channel;
};

// `options` are waitid's, such as WNOHANG. Resets the pidfd.
void ReapInit(Launched& launched, int options = 0);

Outline OutlineOf(const Plan& plan);

// The two halves of a launch. Each fails only on what no host could carry out.
Result<std::unique_ptr<Launched>> BeginLaunch(const Outline& outline);
Status CompleteLaunch(const Plan& plan, Stdio stdio, Launched& launched);

}  // namespace cordon::sandbox
