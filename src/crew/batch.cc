#include "cordon/crew/batch.h"

#include <algorithm>
#include <utility>

#include "batch_plan.h"
#include "cordon/crew/cleanup.h"
#include "cordon/supervisor/exit_status.h"
#include "crew.h"

namespace cordon::crew {
namespace {

constexpr Duration kTick(250);

Json TermsOf(const profile::Batch& batch, const BatchOptions& options, const BatchPlan& plan) {
  Json terms = {{"argv", Json::array({batch.source.path})},
                {"crew",
                 {{"file", batch.source.path},
                  {"sha256", batch.source.sha256},
                  {"at_once", options.at_once},
                  {"spend_usd", batch.spend_usd ? Json(*batch.spend_usd) : Json()}}}};
  if (const auto& latest = plan.history.latest()) {
    terms["continues"] = {{"run", latest->run.id}, {"head", latest->head}};
  }
  return terms;
}

journal::Ending EndingOfBatch(Tasks tasks) {
  const auto completed =
      std::ranges::count_if(tasks, &journal::Child::completed, &journal::TaskSummary::latest);
  if (completed == std::ssize(tasks)) return {journal::Outcome::kCompleted, 0, {}};
  return {journal::Outcome::kFailed,
          1,
          {.code = journal::CauseCode::kWorkerFailed,
           .detail = fmt::format("{} of {} did not complete", std::ssize(tasks) - completed,
                                 tasks.size())}};
}

class BatchRun {
 public:
  BatchRun(const profile::Batch& batch, const BatchOptions& options, BatchPlan& plan, Crew& crew,
           const Environment& environment, BatchObserver& observer)
      : batch_(batch),
        options_(options),
        plan_(plan),
        crew_(crew),
        environment_(environment),
        observer_(observer) {}

  void Run() {
    observer_.Began(crew_.run(), plan_.tasks);
    for (const journal::TaskSummary& task : plan_.tasks) Tidy(task.latest);
    bool stopping = false;
    while (unfinished_ > 0 || MayStart()) {
      // One at a time, so that a stop is heard between any two.
      if (MayStart()) StartNext();
      for (const std::size_t child : crew_.Wait(MayStart() ? Duration() : kTick)) End(child);
      if (crew_.stopped() && !std::exchange(stopping, true)) {
        observer_.Say(crew_.stopped()->cause.detail + "; stopping the workers to land their work");
      }
      observer_.Tick(plan_.tasks);
    }
  }

 private:
  bool MayStart() const {
    return !crew_.stopped() && !plan_.due.empty() && unfinished_ < options_.at_once;
  }

  void StartNext() {
    const Due due = std::move(plan_.due.front());
    plan_.due.pop_front();
    const std::size_t child = crew_.Start(JobOf(batch_, plan_, due, crew_.run(), environment_));
    task_of_child_.push_back(due.task);
    ++unfinished_;
    journal::TaskSummary& task = plan_.tasks[due.task];
    task.latest = crew_.children()[child];
    observer_.Started(task);
  }

  void End(std::size_t child) {
    --unfinished_;
    journal::TaskSummary& task = plan_.tasks[task_of_child_[child]];
    task.Add(crew_.children()[child]);
    observer_.Ended(task);
    Tidy(task.latest);
  }

  void Tidy(const journal::Child& child) {
    if (!options_.clean || !child.completed() || crew_.stopped()) return;
    const std::optional<Removal> removal = RemoveWorktreeOf(child, environment_);
    if (removal && !removal->hold.empty()) {
      observer_.Say(fmt::format("kept {}: {}", removal->worktree, removal->hold));
    }
  }

  const profile::Batch& batch_;
  const BatchOptions& options_;
  BatchPlan& plan_;
  Crew& crew_;
  const Environment& environment_;
  BatchObserver& observer_;
  std::vector<std::size_t> task_of_child_;
  std::size_t unfinished_ = 0;
};

}  // namespace

Result<std::vector<journal::TaskSummary>> RehearseBatch(const profile::Batch& batch,
                                                        const BatchOptions& options,
                                                        const Environment& environment) {
  return CORDON_TRY(PlanBatch(batch, options, environment)).tasks;
}

Result<BatchResult> RunBatch(const profile::Batch& batch, const BatchOptions& options,
                             const Environment& environment, BatchObserver& observer) {
  BatchPlan plan = CORDON_TRY(PlanBatch(batch, options, environment));
  supervisor::Parent parent = CORDON_TRY(
      supervisor::Parent::Begin(plan.state, "batch", plan.origin, TermsOf(batch, options, plan)));
  CORDON_TRY(plan.history.Add(parent.run()));
  Crew crew(plan.state, std::move(parent), environment);
  BatchRun(batch, options, plan, crew, environment, observer).Run();

  const Result<int> exit_code = crew.Disband(EndingOfBatch(plan.tasks));
  if (!exit_code) observer.Say(exit_code.error().message);
  return BatchResult{std::move(plan.tasks), exit_code.value_or(supervisor::kStoppedStatus)};
}

}  // namespace cordon::crew
