#pragma once

#include <string>

#include <gmock/gmock.h>

#include "cordon/sandbox/host_view.h"
#include "support/files.h"

namespace cordon::sandbox {

// A made-up host, and a reading of plans that is independent of the planner's.
class Planning : public testing::Test {
 public:
  Planning();

 protected:
  enum class Seen { kAbsent, kReadOnly, kWritable };

  void Replan() { plan = test::Must(PlanHostView(profile, request)); }
  std::string Refusal() const { return test::ErrorOf(PlanHostView(profile, request)); }

  // What the plan makes of a real path of the host's.
  Seen At(const Path& path) const;
  bool Sees(const Path& path) const { return At(path) != Seen::kAbsent; }

  template <typename What>
  const What* Mounted(const Path& target) const {
    for (const Mount& mount : plan.mounts) {
      if (mount.target == target) return std::get_if<What>(&mount.what);
    }
    return nullptr;
  }

  void OnPath(const Path& directory);
  static Path File(const Path& path);
  static Path Program(const Path& path, std::string_view first_line = "#!/bin/sh");
  static Path Link(const Path& path, const Path& destination);

  test::TempDirectory scratch;
  Path home = scratch / "home";
  Path checkout = home / "project";
  Path worktree = home / "src/work";
  Path state = home / ".local/state/cordon";
  profile::Profile profile;
  HostRequest request;
  Plan plan;
};

}  // namespace cordon::sandbox
