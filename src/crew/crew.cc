#include "crew.h"

#include <poll.h>

#include <csignal>
#include <utility>

#include "cordon/base/log.h"
#include "cordon/profile/batch.h"
#include "cordon/supervisor/exit_status.h"
#include "cordon/supervisor/finish.h"

namespace cordon::crew {

std::size_t Crew::Start(Job job) {
  const std::size_t place = children_.size();
  children_.push_back({.run = state_.NameRun(),
                       .task = job.name,
                       .branch = profile::BranchOfTask(job.name),
                       .profile = job.request.profile->name,
                       .work_sha256 = DigestOfWork(job.request.task),
                       .output = journal::OutputOf(run(), job.name)});
  const journal::Child& child = children_.back();
  job.request.lineage = {.parent = run().id, .task = job.name};
  job.request.id = child.run.id;

  Result<ChildProcess> process = Record(child)
                                     ? ChildProcess::Start(job, child.output, parent_.tether())
                                     : Fail("its start could not be recorded");
  if (process) {
    processes_.emplace(place, std::move(*process));
  } else {
    Collect(place, RefusedBy(kBranchControl, process.error().message));
  }
  return place;
}

void Crew::Stop(std::size_t child) {
  if (const auto found = processes_.find(child); found != processes_.end()) {
    found->second.Signal(SIGTERM);
  }
}

void Crew::StopAll() {
  for (const auto& [place, process] : processes_) process.Signal(SIGTERM);
}

// A second request ends the grace period. Nothing cuts a landing short.
void Crew::Obey(std::optional<supervisor::StopRequest> request) {
  if (!request) return;
  if (stopped_) {
    for (const auto& [place, process] : processes_) process.Signal(supervisor::kHurrySignal);
    return;
  }
  stopped_ = std::move(request);
  StopAll();
}

bool Crew::Record(const journal::Child& child) {
  const Status recorded = parent_.Record(journal::ToRecord(child));
  if (!recorded && !stopped_) {
    Obey({{journal::ControlFailed("journal", recorded.error().message),
           supervisor::kStoppedStatus}});
  }
  return recorded.has_value();
}

void Crew::Collect(std::size_t child, const journal::Ending& unrecorded) {
  journal::Child& ended = children_[child];
  ended_.push_back(child);
  Result<journal::ChildEnd> end = supervisor::EndOfChild(ended.run, unrecorded);
  if (!end) {
    // Its keeper has died too.
    const Status finished = supervisor::FinishAbandonedRuns(state_, environment_);
    if (!finished) log::Warning("{}", finished.error().message);
    end = supervisor::EndOfChild(ended.run, unrecorded);
  }
  if (end) {
    ended.end = std::move(*end);
    Record(ended);
  } else {
    // Left off the record, so that the parent is sealed only after the child has been.
    ended.end = {.ending = {.cause = {.code = journal::CauseCode::kSupervisorLost,
                                      .detail = end.error().message}}};
  }
}

std::vector<std::size_t> Crew::Wait(std::optional<Duration> timeout, std::span<pollfd> others) {
  if (!ended_.empty()) timeout = Duration::zero();
  std::vector<pollfd> watched = {{parent_.signals(), POLLIN, 0}, {parent_.steering(), POLLIN, 0}};
  for (const auto& [place, process] : processes_) watched.push_back({process.fd(), POLLIN, 0});
  watched.insert(watched.end(), others.begin(), others.end());
  // After a failure no event is set, and the caller comes round again.
  ::poll(watched.data(), watched.size(), timeout ? static_cast<int>(timeout->count()) : -1);

  auto event = watched.begin();
  if ((event++)->revents != 0) Obey(parent_.ReadSignal());
  if ((event++)->revents != 0) Obey(parent_.ServeSteering());
  for (auto process = processes_.begin(); process != processes_.end(); ++event) {
    if (event->revents == 0 || !process->second.Read()) {
      ++process;
      continue;
    }
    const auto gone = processes_.extract(process++);
    Collect(gone.key(), gone.mapped().Unrecorded());
  }
  std::copy(event, watched.end(), others.begin());
  return std::exchange(ended_, {});
}

Result<int> Crew::Disband(journal::Ending ending) {
  if (stopped_) ending = {journal::Outcome::kStopped, stopped_->exit_code, stopped_->cause};
  if (const Status sealed = parent_.Seal(ending); !sealed) {
    return Fail("cannot seal run {}: {}; the next cordon command will try again", run().id,
                sealed.error().message);
  }
  return ending.exit_code.value_or(0);
}

net::SharedBudget BudgetOf(const journal::Run& parent, std::string name, double usd,
                           std::string setting) {
  return {.name = std::move(name),
          .ledger = parent.directory / "budget",
          .usd = usd,
          .setting = std::move(setting)};
}

}  // namespace cordon::crew
