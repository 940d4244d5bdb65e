#pragma once

#include <poll.h>

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "child_process.h"
#include "cordon/supervisor/parent.h"
#include "job.h"

namespace cordon::crew {

// Starts, watches, stops and collects the children of one parent run. A child is known by its place
// in `children`.
class Crew {
 public:
  Crew(journal::StateDirectory state, supervisor::Parent parent, const Environment& environment)
      : state_(std::move(state)), parent_(std::move(parent)), environment_(environment) {}

  const journal::Run& run() const { return parent_.run(); }
  const std::vector<journal::Child>& children() const { return children_; }
  std::size_t running() const { return processes_.size(); }
  // Set once the operator has asked the whole crew to stop, or its journal has failed. Every child
  // has then been told to stop, and none should be started.
  const std::optional<supervisor::StopRequest>& stopped() const { return stopped_; }

  // A child that cannot be started is reported by the next Wait, as any other that has ended.
  std::size_t Start(Job job);
  // Its work lands as it ends.
  void Stop(std::size_t child);
  void StopAll();

  // Returns when a child ends, the crew is told to stop, one of `others` is ready, or after
  // `timeout`. Gives the children that have ended.
  std::vector<std::size_t> Wait(std::optional<Duration> timeout, std::span<pollfd> others = {});

  // Call once no child is running. `ending` stands unless the crew was stopped. Returns the exit
  // status.
  Result<int> Disband(journal::Ending ending);

 private:
  void Obey(std::optional<supervisor::StopRequest> request);
  bool Record(const journal::Child& child);
  void Collect(std::size_t child, const journal::Ending& unrecorded);

  journal::StateDirectory state_;
  supervisor::Parent parent_;
  const Environment& environment_;
  std::vector<journal::Child> children_;
  std::map<std::size_t, ChildProcess> processes_;
  std::vector<std::size_t> ended_;  // since the last Wait
  std::optional<supervisor::StopRequest> stopped_;
};

// The ceiling that the children of `parent` share.
net::SharedBudget BudgetOf(const journal::Run& parent, std::string name, double usd,
                           std::string setting);

}  // namespace cordon::crew
