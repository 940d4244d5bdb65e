#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cordon/supervisor/run_plan.h"

namespace cordon::crew {

// The control named in the end of a child that did not get as far as making its branch.
inline constexpr std::string_view kBranchControl = "branch";

// One task, checked and ready to be given a worktree.
struct Job {
  std::string name;
  // As it would run where the parent stands. It holds its profile, so that no later change to a
  // file can alter what was checked.
  supervisor::RunRequest request;
  // The worktree to branch from.
  worktree::Worktree origin;
  std::shared_ptr<const std::vector<Path>> untrusted;
  // An earlier attempt made the branch, and this one carries on with it.
  bool resumes = false;
};

// The worktree that holds `directory`, if tasks can branch from it.
Result<worktree::Worktree> FindOrigin(const Path& directory);

// Refuses what a run would refuse. Returns where no program of Cordon's own may come from.
Result<std::shared_ptr<const std::vector<Path>>> Rehearse(const supervisor::RunRequest& request);

// Of the prompt or the command.
std::string DigestOfWork(const supervisor::Task& task);

}  // namespace cordon::crew
