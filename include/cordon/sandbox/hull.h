#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cordon/sandbox/plan.h"

namespace cordon::sandbox {

// As much of a plan as can be foreseen from the profile.
struct Outline {
  bool namespaces = true;
  uid_t uid = 0;
  gid_t gid = 0;
  std::string hostname;
  Limits limits;
  std::vector<std::string> waived;
  // Paths that every sandbox has, such as /dev/pts, and that the plan mounts something over or
  // above. There is rarely one.
  std::vector<std::string> displaced;

  bool operator==(const Outline&) const = default;
};

struct Launched;

// A sandbox's first process, with its namespaces and the mounts that every sandbox has. The kernel
// takes about as long to make these as Cordon takes to plan a run, so the two go on side by side.
class Hull {
 public:
  // None. Sandbox::Create makes one for itself if it gets none that fits.
  Hull();
  // Returns while the new process works. Call from the main thread, with no others. What goes
  // wrong is reported by the sandbox.
  explicit Hull(Outline outline);
  Hull(Hull&&) noexcept;
  ~Hull();

 private:
  friend class Sandbox;
  // Null unless it can still carry out the plan.
  std::unique_ptr<Launched> TakeFor(const Plan& plan) &&;

  Outline outline_;
  Fd mount_table_;
  std::unique_ptr<Launched> launched_;
};

}  // namespace cordon::sandbox
