#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "cordon/crew/batch.h"
#include "history.h"
#include "job.h"

namespace cordon::crew {

// A task that has yet to complete.
struct Due {
  std::size_t task = 0;  // its place in the file
  std::shared_ptr<const profile::Profile> profile;
  std::shared_ptr<const std::vector<Path>> untrusted;
  bool resumes = false;
};

// A batch that has been checked whole.
struct BatchPlan {
  journal::StateDirectory state;
  worktree::Worktree origin;
  Path directory;
  History history;
  // In the order of the file. One that is due has the totals of its earlier attempts, and no run.
  std::vector<journal::TaskSummary> tasks;
  std::deque<Due> due;
  // By earlier runs, also on tasks that have since left the file.
  double spent_usd = 0;
};

Result<BatchPlan> PlanBatch(const profile::Batch& batch, const BatchOptions& options,
                            const Environment& environment);

// The job of a task, under the budget of the run `parent`.
Job JobOf(const profile::Batch& batch, const BatchPlan& plan, const Due& due,
          const journal::Run& parent, const Environment& environment);

}  // namespace cordon::crew
