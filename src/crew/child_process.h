#pragma once

#include <sys/types.h>

#include "cordon/journal/records.h"
#include "job.h"

namespace cordon::crew {

// The end of a job that never came to have a journal.
journal::Ending RefusedBy(std::string_view control, std::string_view why);

// The process that makes one job's worktree and then becomes its supervisor. It gets SIGTERM if
// this process dies.
class ChildProcess {
 public:
  // Forks, so the caller must have no threads. Of the caller's descriptors the child keeps only
  // `tether`.
  static Result<ChildProcess> Start(const Job& job, const Path& output, int tether);

  void Signal(int number) const;

  // Readable when Read has something to do.
  int fd() const { return report_.get(); }
  // True once the supervisor and its keeper have both gone.
  bool Read();
  // Why the job ended, if it did so before it had a journal.
  journal::Ending Unrecorded() const;

 private:
  ChildProcess(pid_t pid, Fd report) : pid_(pid), report_(std::move(report)) {}

  pid_t pid_;
  Fd report_;
  std::string reported_;
};

}  // namespace cordon::crew
