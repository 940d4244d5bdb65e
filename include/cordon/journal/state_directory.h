#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/base/fd.h"
#include "cordon/base/file.h"

namespace cordon::journal {

struct Run {
  std::string id;
  Path directory;

  Path journal() const { return directory / "journal.jsonl"; }
};

// A run that has not been sealed. It counts as abandoned once every copy of `lock` is closed.
struct LiveRun {
  Run run;
  Fd lock;
  // For an abandoned run: whether the machine has restarted since it began.
  bool earlier_boot = false;
  Path marker;
};

// Whether a process of the run that this journal records is still alive.
bool IsBeingWritten(const Path& journal);

// Where runs and the signing key are kept, private to the user.
class StateDirectory {
 public:
  // Makes nothing: directories come into being with the first run.
  static Result<StateDirectory> Locate(const Environment& environment);

  const Path& path() const { return path_; }

  // A fresh id, which sorts after all earlier ones, and the directory that it would have.
  Run NameRun() const;
  // Makes the run's directory, and the signing key if this is the first run.
  Result<LiveRun> Begin(const Run& run) const;
  // Call once the journal is sealed.
  void Retire(const LiveRun& live) const;

  // The ids of runs that have begun and are not retired. Costs nothing for runs that have ended.
  std::vector<std::string> LiveIds() const;
  // Takes over the runs whose processes have all gone.
  std::vector<LiveRun> ClaimAbandoned() const;

  // Every run's id, oldest first.
  Result<std::vector<std::string>> Ids() const;
  Run At(std::string id) const;
  // By id, unique prefix, or "last".
  Result<Run> Find(std::string_view name) const;

 private:
  explicit StateDirectory(Path path) : path_(std::move(path)) {}

  Path path_;
};

}  // namespace cordon::journal
