#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/journal/digest.h"
#include "cordon/journal/transfer.h"
#include "cordon/profile/batch.h"

// One task on a machine that will not last, and taking its record home afterwards.
namespace cordon::deploy {

struct JobRequest {
  // Of one task.
  profile::Batch batch;
  std::string repository;
  std::string base = "HEAD";
  // Holds `username` and `password`, or `ssh-privatekey` and `known_hosts`. May be empty.
  Path credentials;
  journal::Detail detail = journal::Detail::kDecisions;
  // Where the clone and its worktree are made. Canonical, as `credentials` is.
  Path directory;
  // CORDON_FIRING, if set, is added to the task's name, so that each firing of a schedule is a
  // task.
  Environment environment;
};

struct JobResult {
  // Nothing if an earlier Job has completed the task.
  std::optional<journal::RunDigest> run;
  // What could not be handed back.
  std::vector<Error> losses;
};

// Clones, claims the task on the remote, runs it, and pushes its work and its journal. A task is
// claimed once, so it is an error if another Job has it and has not completed it. From this call
// on, SIGTERM and SIGINT stop only the worker. Call from the main thread, with no others.
Result<JobResult> RunJob(const JobRequest& request);

struct Collected {
  std::string task;
  // The run's outcome; "claimed" while no journal has come back, "unpushed" if some work did not,
  // "missing" if no Job has claimed it, "changed" if another prompt or command ran under its name,
  // and "damaged" if its record is.
  std::string state;
  std::string run;
  double spend_usd = 0;
  // Here, the refs of its work that is not on its branch.
  std::vector<std::string> refs;
  std::string problem;
};

// Fetches the records of these tasks, or of all, into the repository of the current directory, and
// imports their journals.
Result<std::vector<Collected>> Collect(const std::string& remote,
                                       const std::vector<profile::BatchTask>& tasks,
                                       const Environment& environment);

}  // namespace cordon::deploy
