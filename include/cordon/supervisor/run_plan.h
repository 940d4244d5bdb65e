#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cordon/harness/launch.h"
#include "cordon/journal/state_directory.h"
#include "cordon/net/egress.h"
#include "cordon/net/gateway.h"
#include "cordon/policy/policy.h"
#include "cordon/profile/profile.h"
#include "cordon/sandbox/host_view.h"
#include "cordon/sandbox/plan.h"
#include "cordon/worktree/view.h"

namespace cordon::supervisor {

// Any program, with its standard streams passed through.
struct CommandTask {
  std::vector<std::string> argv;
};

// The profile's harness, headless.
struct HarnessTask {
  std::string prompt;
  std::vector<std::string> extra_arguments;
  // The run whose conversation to continue.
  std::optional<std::string> resume;
};

using Task = std::variant<CommandTask, HarnessTask>;

struct RunRequest {
  Task task;
  profile::Selection selection;
  // Where the worker starts. Its worktree is the one that holds this directory.
  Path directory;
  Environment environment;
  // Ceilings that this run shares with others, besides the profile's daily budgets.
  std::vector<net::SharedBudget> budgets;
  // What `selection` came to, if it has been loaded already.
  std::shared_ptr<const profile::Profile> profile;
  std::optional<journal::Lineage> lineage;
  // The run's id, if that has been settled already.
  std::string id;
};

// Everything about a run that can be settled before anything is made or started.
struct RunPlan {
  RunRequest request;
  profile::Profile profile;
  journal::StateDirectory state;
  journal::Run run;
  worktree::View view;
  net::GatewayPlan gateway;
  net::EgressPlan egress;
  std::optional<harness::Launch> launch;
  sandbox::HostRequest host;
  sandbox::Plan sandbox;
  policy::Policy policy;
  // What must never appear in the journal.
  std::vector<std::string> secrets;
  // Where no program that runs outside the sandbox may come from.
  std::vector<Path> untrusted;
  std::optional<journal::Inheritance> resumed_from;
};

inline constexpr std::string_view kHookListener = "hook";
inline constexpr std::string_view kGatewayListener = "gateway";

// Reads the host and changes nothing. All bad input is refused here.
Result<RunPlan> PlanRun(RunRequest request);

// The same in two steps, for a caller that has a use for the profile meanwhile.
Result<profile::Profile> LoadProfile(const RunRequest& request);
Result<RunPlan> PlanRun(RunRequest request, profile::Profile profile);

// A request made in the worktree `from`, planned in the same place of the worktree `to`.
Result<RunPlan> PlanMovedRun(RunRequest request, const Path& from, const Path& to);

// The same run in a new worktree on a new branch, which this makes.
Result<RunPlan> PlanInNewWorktree(RunPlan plan, std::string_view branch);

// For --dry-run.
Json ToJson(const RunPlan& plan);

}  // namespace cordon::supervisor
