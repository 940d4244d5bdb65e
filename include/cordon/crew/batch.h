#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/journal/tree.h"
#include "cordon/profile/batch.h"

namespace cordon::crew {

// Each running worker takes a descriptor of its parent's, which usually has 1,024.
inline constexpr std::size_t kMaxAtOnce = 512;
inline constexpr std::size_t kDefaultAtOnce = 4;

struct BatchOptions {
  // Tasks branch from the worktree that holds it, and start in the same place in their own.
  Path directory;
  std::size_t at_once = kDefaultAtOnce;
  // Forget what earlier runs of the file did and spent.
  bool fresh = false;
  // Remove the worktree of each task that has completed, unless work would be lost.
  bool clean = false;
};

// The tasks are in the order of the file. One that has not started has no run id.
using Tasks = std::span<const journal::TaskSummary>;

// Is shown a batch as it runs.
class BatchObserver {
 public:
  virtual ~BatchObserver() = default;

  // Some tasks may have completed in earlier runs.
  virtual void Began(const journal::Run& batch, Tasks tasks) = 0;
  virtual void Started(const journal::TaskSummary& task) = 0;
  virtual void Ended(const journal::TaskSummary& task) = 0;
  // Something to tell the operator. It may quote a worker.
  virtual void Say(const std::string& message) = 0;
  // After any of the above, and a few times a second.
  virtual void Tick(Tasks tasks) = 0;
};

struct BatchResult {
  std::vector<journal::TaskSummary> tasks;
  int exit_code = 0;
};

// Refuses what RunBatch would, and starts nothing. Returns the tasks as they stand.
Result<std::vector<journal::TaskSummary>> RehearseBatch(const profile::Batch& batch,
                                                        const BatchOptions& options,
                                                        const Environment& environment);

// Runs the tasks that have not completed. Blocks signals for good, and forks: call it from the main
// thread, with no others.
Result<BatchResult> RunBatch(const profile::Batch& batch, const BatchOptions& options,
                             const Environment& environment, BatchObserver& observer);

}  // namespace cordon::crew
