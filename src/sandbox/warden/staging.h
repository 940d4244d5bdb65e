#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cordon/sandbox/plan.h"

// What mounts would have put in the worker's tree, as real files in the plan's staging directory.
namespace cordon::sandbox::warden {

// The places in that directory.
struct Staging {
  explicit Staging(const Plan& plan)
      : home(plan.home),
        temporary(TemporaryDirectory(plan.staging)),
        shared_memory(plan.staging / "shm"),
        stand_ins(plan.staging / "root"),
        sockets(plan.staging / "sockets") {}

  Path home;
  Path temporary;
  Path shared_memory;
  // Generated files, each at its own path below this.
  Path stand_ins;
  Path sockets;
};

// The paths at which the broker shows the worker a stand-in, or nothing, in place of the host's.
class Shadow {
 public:
  explicit Shadow(const Plan& plan);

  // `path` is absolute, as the worker spelt it.
  bool Covers(std::string_view path) const;

 private:
  std::vector<std::string> covered_ = {"/etc"};
  // The host's own files among those.
  std::vector<std::string> shown_;
};

// Fills the staging directory, which must exist and be empty.
Status Stage(const Plan& plan);

}  // namespace cordon::sandbox::warden
