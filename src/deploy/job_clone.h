#pragma once

#include <string>
#include <vector>

#include "cordon/deploy/job.h"
#include "job_remote.h"

namespace cordon::deploy {

// A Job's clone, and all its dealings with the remote. No worker is alive during any of them.
class JobClone {
 public:
  static Result<JobClone> Make(const JobRequest& request, std::string task);

  // The task's record, if some Job has made one. Without one, its branch must not exist either.
  Result<std::optional<Stamp>> FindRecord() const;
  // How to let the task run again.
  std::string Remedy() const;

  // A linked worktree on the task's branch.
  Result<Path> CheckOut(const std::string& base) const;

  // Of any number of Jobs, one succeeds.
  Status Claim(const Stamp& stamp);
  Status Release() const;

  Status PushBranch() const;
  Status PushRecord(const Stamp& stamp, const Path& journal);
  // Other branches, commits that could not land, and what was never committed. The last is left
  // out unless the worktree has been `swept`.
  Status PushOtherWork(const std::string& run, bool swept) const;

 private:
  JobClone(GitIn git, std::string task) : git_(std::move(git)), task_(std::move(task)) {}

  Status Push(const std::vector<std::string>& arguments) const;
  Result<std::optional<std::string>> CommitLeftovers() const;

  std::string Ref(std::string_view suffix) const;
  std::string Branch() const;
  Path Worktree() const { return git_.directory.parent_path() / "worktree"; }

  GitIn git_;
  std::string task_;
  std::string record_;  // the latest commit of it
};

}  // namespace cordon::deploy
