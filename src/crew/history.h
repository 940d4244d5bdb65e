#pragma once

#include <optional>
#include <vector>

#include "cordon/journal/tree.h"
#include "cordon/profile/batch.h"
#include "cordon/worktree/worktree.h"

namespace cordon::crew {

// The earlier runs of one batch file in one repository. While this exists, no other process can run
// the file there.
class History {
 public:
  // Waits for the workers of a run whose parent was killed. With `fresh`, it holds no earlier run.
  static Result<History> Take(const journal::StateDirectory& state, const profile::Batch& batch,
                              const worktree::Repository& repository, bool fresh,
                              const Environment& environment);

  const std::optional<journal::Link>& latest() const { return latest_; }
  const std::vector<journal::Child>& children() const { return children_; }

  // Call before the run starts any task.
  Status Add(const journal::Run& run);

 private:
  explicit History(Fd pointer) : pointer_(std::move(pointer)) {}

  Status Read(const journal::StateDirectory& state, const journal::Run& run,
              const Environment& environment);

  // batches/<key>, which holds the latest run's id. That run's journal leads to all the rest.
  Fd pointer_;
  std::optional<journal::Link> latest_;
  std::vector<journal::Child> children_;
};

}  // namespace cordon::crew
