#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cordon/journal/records.h"
#include "cordon/profile/profile.h"
#include "git_in.h"
#include "scratch_directory.h"

namespace cordon::deploy {

// For any one program that a diagnosis runs.
inline constexpr Duration kProbePatience = std::chrono::minutes(1);

struct Trial {
  std::vector<journal::Control> controls;
  // Why the run did not go as it should; empty if it did.
  std::string problem;
};

// A scratch repository in which `cordon exec` runs a worker that uses git, and tries to write
// outside its worktree. Each run is another process, since a supervisor confines itself for good.
class TrialGround {
 public:
  // Landing a commit is most of the time that a trial takes.
  enum class Work { kCommit, kLook };

  static Result<TrialGround> Make(profile::Backend backend, const Environment& environment);

  // `settings` is a profile, laid over the back end's shipped one.
  Result<Trial> Run(std::string_view settings, Work work);

 private:
  TrialGround(ScratchDirectory scratch, profile::Backend backend, Environment environment);

  ScratchDirectory scratch_;
  profile::Backend backend_;
  Environment environment_;
  GitIn git_;
  int runs_ = 0;
};

}  // namespace cordon::deploy
