#pragma once

#include "warden/call.h"
#include "warden/staging.h"

namespace cordon::sandbox::warden {

// Gives the worker, by their usual absolute paths, what no Landlock rule can: generated files, its
// own part of /proc and /dev/pts, and a /dev/shm. This only ever adds. Every other call is left to
// the kernel unjudged, where Landlock decides it.
class StandIns {
 public:
  static Result<StandIns> Make(const Plan& plan);

  // The call's path is the argument `path`, and its other arguments follow.
  Result<Reply> ServeOpen(const Call& call, int path) const;
  Result<Reply> ServeAccess(const Call& call, int path) const;
  Result<Reply> ServeUnlink(const Call& call, int path) const;
  Result<Reply> ServeLink(const Call& call, int from, int to) const;
  Result<Reply> ServeStatx(const Call& call) const;

 private:
  explicit StandIns(const Plan& plan) : shadow_(plan) {}

  // Not open if the shadow does not cover the path in that argument.
  Result<Fd> FindStandIn(const Call& call, int path) const;

  Shadow shadow_;
  Fd files_;
  Fd shared_memory_;
  Fd temporary_;
};

}  // namespace cordon::sandbox::warden
