#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/base/json.h"
#include "cordon/journal/records.h"
#include "cordon/journal/state_directory.h"
#include "cordon/supervisor/finish.h"

namespace cordon::supervisor {

// The process that makes the worker's view of git, lands its work and seals the journal, also when
// the supervisor is killed. It never reads from a live worker, so it alone keeps the rights to sign
// and to write the repository.
class Keeper {
 public:
  struct Charge {
    const journal::StateDirectory& state;
    journal::LiveRun live;
    std::vector<Fd> worktree_locks;
    // The keeper's first task, which the supervisor need not wait for until later.
    std::function<Status()> prepare;
    const std::vector<std::string>& notify;
    const std::vector<std::string>& secrets;
    const Environment& environment;
    const std::vector<Path>& untrusted;
    std::span<const int> tethers;
  };

  // Forks, so the caller must have no threads.
  static Result<Keeper> Start(Charge charge);

  // The keeper lands nothing until the process behind `pidfd` has gone.
  Status Watch(int pidfd, int kill_signal) const;
  // What `prepare` came to.
  Status AwaitPrepared();

  Status Notify(const Json& ask) const;
  // Call once the worker is dead and nothing more will be appended. The keeper may outlast this by
  // the moment that it takes to give back disk space.
  Result<Conclusion> Finish(const journal::Ending& ending);

  // A descriptor that becomes readable if the keeper dies.
  Result<Fd> OpenPidfd() const;

 private:
  Keeper(pid_t pid, Fd channel, Charge& charge)
      : pid_(pid), channel_(std::move(channel)), locks_(std::move(charge.worktree_locks)) {
    locks_.push_back(std::move(charge.live.lock));
  }

  pid_t pid_;
  std::optional<Status> prepared_;
  Fd channel_;
  // Were the keeper alone to hold them, its death would let another command into a live run.
  std::vector<Fd> locks_;
};

}  // namespace cordon::supervisor
