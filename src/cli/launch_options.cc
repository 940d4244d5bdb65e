#include "launch_options.h"

#include <unistd.h>

#include <cmath>

#include "cordon/base/log.h"
#include "cordon/base/number.h"
#include "cordon/base/text.h"
#include "cordon/journal/show.h"
#include "cordon/worktree/task_worktree.h"
#include "output.h"

namespace cordon::cli {
namespace {

// Nobody asked for a new worktree, so one is made only if it is as good as the checkout.
Result<supervisor::RunPlan> LeaveCheckout(supervisor::RunPlan plan, const std::string& branch) {
  const worktree::Worktree checkout = plan.view.worktree;
  std::string obstacle = "a new one would lack what you have not committed";
  if (CORDON_TRY(worktree::IsCommitted(checkout, plan.request.environment, plan.untrusted))) {
    Result<supervisor::RunPlan> moved = PlanInNewWorktree(std::move(plan), branch);
    if (moved) return moved;
    obstacle = moved.error().message;
  }
  return Fail(
      "Landlock cannot protect {}/.git where it is, so the run needs a linked worktree, and {}: "
      "start in one, use --new-worktree BRANCH, or in a throwaway checkout add `-p throwaway`",
      checkout.root, obstacle);
}

}  // namespace

Result<double> ParseDollars(std::string_view option, std::string_view text) {
  const auto dollars = ParseNumber<double>(text.substr(text.starts_with('$') ? 1 : 0));
  if (!dollars || !std::isfinite(*dollars)) {
    return Fail("{}: \"{}\" is not an amount of dollars such as 5 or 0.50", option, text);
  }
  return *dollars;
}

LaunchOptions::LaunchOptions(Arguments& arguments, const std::string& profile_help) {
  arguments.Option("-p,--profile", "PROFILE", profiles_,
                   "A shipped name or a path; may be repeated. " + profile_help);
  arguments.Option("-C", "DIR", directory_, "Start in DIR, in the worktree that holds it");
  arguments.Option("--new-worktree", "BRANCH", new_worktree_,
                   "Work in a new worktree, on a new branch");
  arguments.Flag("--dry-run", dry_run_, "Print the plan and start nothing");
  arguments.Option("--model", "MODEL", model_, "Override [harness] model");
  arguments.Option("--allow", "HOST", allow_, "Add to [network] allow; may be repeated");
  arguments.Option("--time", "DURATION", time_, "Override [limits] time, as in 30m");
  arguments.Option("--spend", "USD", spend_, "Override [limits] spend_usd");
  arguments.Option("--daily-budget", "NAME=USD", daily_budgets_,
                   "Set [limits] daily_usd.NAME, which runs share; may be repeated");
}

Result<Json> LaunchOptions::Overrides() const {
  Json overrides = Json::object();
  if (!model_.empty()) overrides["harness"]["model"] = model_;
  if (!allow_.empty()) overrides["network"]["allow"] = allow_;
  if (!time_.empty()) overrides["limits"]["time"] = time_;
  if (!spend_.empty()) {
    overrides["limits"]["spend_usd"] = CORDON_TRY(ParseDollars("--spend", spend_));
  }
  for (const std::string& budget : daily_budgets_) {
    const std::size_t equals = budget.find('=');
    if (equals == std::string::npos) return Fail("--daily-budget takes NAME=USD, as in nightly=20");
    overrides["limits"]["daily_usd"][budget.substr(0, equals)] =
        CORDON_TRY(ParseDollars("--daily-budget", budget.substr(equals + 1)));
  }
  return overrides;
}

Result<std::optional<LaunchOptions::Launch>> LaunchOptions::Prepare(
    supervisor::Task task, const Environment& environment) const {
  profile::Selection selection{profiles_};
  selection.overrides = CORDON_TRY(Overrides());
  if (selection.names.empty()) selection.names = {"exec"};
  supervisor::RunRequest request{std::move(task), std::move(selection), directory_, environment};
  profile::Profile profile = CORDON_TRY(supervisor::LoadProfile(request));
  sandbox::Hull hull = dry_run_ ? sandbox::Hull() : sandbox::Hull(sandbox::PlanOutline(profile));
  // Planned where we stand first, so that bad input leaves no new worktree behind.
  supervisor::RunPlan plan = CORDON_TRY(PlanRun(std::move(request), std::move(profile)));
  const bool unasked = new_worktree_.empty() && plan.view.needs_linked_worktree;
  const std::string branch = unasked ? worktree::StandInBranch(plan.run.id) : new_worktree_;
  if (dry_run_) {
    if (!branch.empty()) log::Info("a real run would make a worktree; this plan uses yours");
    PrintLine(Printable(Dump(supervisor::ToJson(plan), 2), Newlines::kKeep));
    return std::nullopt;
  }
  if (branch.empty()) return Launch{std::move(plan), std::move(hull)};
  supervisor::RunPlan moved = CORDON_TRY(unasked ? LeaveCheckout(std::move(plan), branch)
                                                 : PlanInNewWorktree(std::move(plan), branch));
  log::Info("working in {}, on the branch {}", moved.view.worktree.root, branch);
  return Launch{std::move(moved), std::move(hull)};
}

void PrintSummary(const journal::RunDigest& digest, const Environment& environment) {
  PrintDiagnostic(journal::Summary(digest, journal::ColorFor(STDERR_FILENO, environment)));
}

}  // namespace cordon::cli
