#pragma once

#include <optional>
#include <vector>

#include "cordon/profile/batch.h"

// A batch's tasks, each made to stand alone on a machine that shares nothing with the others.
namespace cordon::deploy {

struct CappedTask {
  const profile::BatchTask* task = nullptr;
  // With the task's part of the batch's ceiling among its overrides.
  profile::Selection selection;
  profile::Profile profile;
};

// Divides the ceiling equally among the tasks that can spend. What a task's own lower cap leaves
// over goes to the others. The parts never add up to more than the ceiling.
Result<std::vector<CappedTask>> DivideCeiling(const profile::Batch& batch,
                                              const Environment& environment);

inline constexpr const char* kTaskFile = "batch.toml";

// Files by name: kTaskFile, a batch of this task alone on the Landlock back end, and all that it
// names.
Result<Json> FilesOfTask(const CappedTask& capped);

}  // namespace cordon::deploy
