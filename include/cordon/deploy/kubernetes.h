#pragma once

#include <string>

#include "cordon/base/environment.h"
#include "cordon/base/json.h"
#include "cordon/profile/batch.h"

namespace cordon::deploy {

struct JobSettings {
  std::string image;
  // A URL that the pods can reach, and what they fetch from it to start on.
  std::string repository;
  std::string base;
  // The names of two Secrets: variables for Cordon, and files for git.
  std::string keys_secret = "cordon-keys";
  std::string git_secret = "cordon-git";
  // Whether journals come back with model turns and tool output.
  bool whole = false;

  bool operator==(const JobSettings&) const = default;
};

// Where they are empty, the repository becomes this checkout's `origin`, and the base its commit.
Result<JobSettings> WithDefaults(JobSettings settings, const Path& directory,
                                 const Environment& environment);

// A List for kubectl, with a ConfigMap and a Job for each task. The same input gives the same List.
// Reads the tasks' profiles, and nothing else.
Result<Json> PlanJobs(const profile::Batch& batch, const JobSettings& settings,
                      const Environment& environment);

}  // namespace cordon::deploy
