#include "batch_plan.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "cordon/base/links.h"
#include "cordon/worktree/task_worktree.h"
#include "crew.h"

namespace cordon::crew {
namespace {

supervisor::Task WorkOf(const profile::BatchTask& task) {
  if (task.command.empty()) return supervisor::HarnessTask{task.prompt};
  return supervisor::CommandTask{task.command};
}

// Fills in a plan's tasks. What several have in common is loaded and rehearsed once.
class TaskPlanner {
 public:
  TaskPlanner(const profile::Batch& batch, BatchPlan& plan, worktree::Branches branches,
              const Environment& environment)
      : batch_(batch), plan_(plan), branches_(std::move(branches)), environment_(environment) {
    for (journal::TaskSummary& task : journal::Summarize(plan.history.children())) {
      plan.spent_usd += task.spend_usd;
      std::string name = task.latest.task;
      earlier_.emplace(std::move(name), std::move(task));
    }
    for (const journal::Child& child : plan.history.children()) {
      if (!child.end || child.end->ending.cause.control != kBranchControl) own_.insert(child.task);
    }
  }

  Status Add(std::size_t place) {
    const profile::BatchTask& task = batch_.tasks[place];
    journal::TaskSummary& summary = plan_.tasks.emplace_back(std::move(earlier_[task.name]));
    const std::string common = Dump({task.selection.names, task.selection.overrides});
    Due due{.task = place, .resumes = own_.contains(task.name)};
    due.profile = CORDON_TRY(ProfileFor(common, task.selection));
    if (summary.latest.completed() && summary.latest.work_sha256 == DigestOfWork(WorkOf(task))) {
      return {};
    }
    summary.latest = {.task = task.name, .branch = profile::BranchOfTask(task.name)};
    CORDON_TRY(RefuseTakenBranch(summary.latest.branch, due.resumes));

    // Of a command, only the program has any bearing on the plan.
    auto& untrusted = rehearsed_[common + (task.command.empty() ? DigestOfWork(WorkOf(task))
                                                                : task.command.front())];
    if (!untrusted) {
      untrusted = CORDON_TRY(
          Rehearse(JobOf(batch_, plan_, due, plan_.state.NameRun(), environment_).request));
    }
    due.untrusted = untrusted;
    plan_.due.push_back(std::move(due));
    return {};
  }

 private:
  Result<std::shared_ptr<const profile::Profile>> ProfileFor(const std::string& key,
                                                             const profile::Selection& selection) {
    auto& loaded = profiles_[key];
    if (!loaded) {
      loaded = std::make_shared<profile::Profile>(CORDON_TRY(Load(selection, environment_)));
    }
    return loaded;
  }

  Status RefuseTakenBranch(const std::string& branch, bool own) const {
    const std::string obstacle = worktree::BranchInTheWay(branches_, branch);
    if (obstacle.empty() || (own && obstacle == branch)) return {};
    if (obstacle != branch) {
      return Fail("the branch {} keeps git from making {}; rename it", obstacle, branch);
    }
    return Fail(
        "the branch {} already exists, and no run that this one resumes made it; rename the task, "
        "or rename the branch, or remove its worktree and delete it",
        branch);
  }

  const profile::Batch& batch_;
  BatchPlan& plan_;
  worktree::Branches branches_;
  const Environment& environment_;
  std::map<std::string, journal::TaskSummary> earlier_;
  std::set<std::string> own_;  // the tasks whose branches earlier runs made
  std::map<std::string, std::shared_ptr<const profile::Profile>> profiles_;
  std::map<std::string, std::shared_ptr<const std::vector<Path>>> rehearsed_;
};

}  // namespace

Result<BatchPlan> PlanBatch(const profile::Batch& batch, const BatchOptions& options,
                            const Environment& environment) {
  journal::StateDirectory state = CORDON_TRY(journal::StateDirectory::Locate(environment));
  worktree::Worktree origin = CORDON_TRY(FindOrigin(options.directory));
  History history =
      CORDON_TRY(History::Take(state, batch, *origin.repository, options.fresh, environment));
  worktree::Branches branches = CORDON_TRY(worktree::BranchesOf(*origin.repository));

  Path directory = CORDON_TRY(Canonical(options.directory));
  BatchPlan plan{std::move(state), std::move(origin), std::move(directory), std::move(history)};
  TaskPlanner planner(batch, plan, std::move(branches), environment);
  for (std::size_t i = 0; i < batch.tasks.size(); ++i) {
    if (const Status added = planner.Add(i); !added) {
      return Fail("{}: task {}: {}", batch.tasks[i].place, batch.tasks[i].name,
                  added.error().message);
    }
  }
  return plan;
}

Job JobOf(const profile::Batch& batch, const BatchPlan& plan, const Due& due,
          const journal::Run& parent, const Environment& environment) {
  const profile::BatchTask& task = batch.tasks[due.task];
  Job job{.name = task.name,
          .request = {.task = WorkOf(task),
                      .selection = task.selection,
                      .directory = plan.directory,
                      .environment = environment,
                      .profile = due.profile},
          .origin = plan.origin,
          .untrusted = due.untrusted,
          .resumes = due.resumes};
  if (batch.spend_usd) {
    job.request.budgets = {BudgetOf(
        parent, plan.spent_usd > 0 ? "the rest of the batch's budget" : "the batch's budget",
        std::max(0.0, *batch.spend_usd - plan.spent_usd), "spend_usd in " + batch.source.path)};
  }
  return job;
}

}  // namespace cordon::crew
