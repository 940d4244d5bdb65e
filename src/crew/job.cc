#include "job.h"

#include "cordon/base/sha256.h"

namespace cordon::crew {

Result<worktree::Worktree> FindOrigin(const Path& directory) {
  worktree::Worktree origin = CORDON_TRY(worktree::Discover(directory));
  if (!origin.repository || origin.repository->commit.empty()) {
    return Fail("each task gets a branch, which needs a git repository with a commit; {} has none",
                origin.root);
  }
  return origin;
}

Result<std::shared_ptr<const std::vector<Path>>> Rehearse(const supervisor::RunRequest& request) {
  return std::make_shared<const std::vector<Path>>(CORDON_TRY(PlanRun(request)).untrusted);
}

std::string DigestOfWork(const supervisor::Task& task) {
  const auto* harness = std::get_if<supervisor::HarnessTask>(&task);
  return Sha256Hex(Dump(harness != nullptr ? Json(harness->prompt)
                                           : Json(std::get<supervisor::CommandTask>(task).argv)));
}

}  // namespace cordon::crew
