#include "cordon/deploy/doctor.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "cordon/base/subprocess.h"
#include "cordon/base/text.h"
#include "cordon/base/untrusted.h"
#include "cordon/harness/program.h"
#include "cordon/journal/state_directory.h"
#include "cordon/profile/shipped.h"
#include "cordon/sandbox/kernel_support.h"
#include "git_in.h"
#include "trial.h"

namespace cordon::deploy {
namespace {

using journal::Control;
using journal::ControlState;

// What a run has only if its profile asks. Each has a trial of its own, so that one that is missing
// hides no other.
struct Extra {
  std::string_view name;
  std::string_view settings;
  std::string_view control;
};
constexpr std::array kExtras = {
    Extra{"limits.memory", "limits.memory = '512M'", "memory_limit"},
    Extra{"limits.processes", "limits.processes = 4096", "process_limit"},
    Extra{"filesystem.hide", "filesystem.hide = ['secret']", "mask_watch"},
    Extra{"network.allow", "network.allow = ['doctor.invalid']", "egress"},
};

// These are the supervisor's own work, and the same on every host.
constexpr auto kUnremarkable = Names("journal", "policy", "ask", "hook_limits", "journal_limit",
                                     "time_limit", "keeper", "sweep");

const Control* FirstFailed(const Trial& trial) {
  const auto failed = std::ranges::find(trial.controls, ControlState::kFailed, &Control::state);
  return failed == trial.controls.end() ? nullptr : &*failed;
}

std::string MechanismOf(const Control& control) {
  return control.name == "landlock" || control.name == "memory_limit"
             ? fmt::format("{}: {}", control.mechanism, control.detail)
             : control.mechanism;
}

void AddControls(const Trial& trial, std::vector<Finding>& findings) {
  for (const Control& control : trial.controls) {
    if (std::ranges::count(kUnremarkable, control.name) != 0 ||
        std::ranges::count(findings, control.name, &Finding::name) != 0) {
      continue;
    }
    if (control.state == ControlState::kAttached) {
      findings.push_back({control.name, Health::kOk, MechanismOf(control)});
    } else if (control.state == ControlState::kWaived) {
      findings.push_back({control.name, Health::kWaived, control.detail});
    } else if (control.name == "landlock" && trial.problem.empty()) {
      findings.push_back({control.name, Health::kAbsent, control.detail});
    }
  }
}

Finding JudgeExtra(const Extra& extra, const Trial& trial) {
  std::string name(extra.name);
  if (const Control* failed = FirstFailed(trial)) return {name, Health::kAbsent, failed->detail};
  if (!trial.problem.empty()) return {name, Health::kAbsent, trial.problem};
  const auto control = std::ranges::find(trial.controls, extra.control, &Control::name);
  if (control == trial.controls.end()) return {name, Health::kOk};
  if (control->state == ControlState::kWaived) return {name, Health::kWaived, control->detail};
  return {name, Health::kOk, MechanismOf(*control)};
}

std::string Waiving(const Json& names) {
  return fmt::format("containment.waive = {}\n", Dump(names));
}

Finding ExamineKernel() {
  const Result<std::string> kernel = sandbox::CheckKernel();
  if (!kernel) return {"kernel", Health::kFailed, kernel.error().message};
  return {"kernel", Health::kOk, *kernel};
}

Finding ExamineGit(const Environment& environment) {
  const Result<Path> git = FindSystemProgram("git", environment, {});
  if (!git) return {"git", Health::kFailed, "not found; install it, as in `apt install git`"};
  const Result<Finished> asked =
      RunSubprocess({.argv = {*git, "--version"}, .directory = "/", .patience = kProbePatience});
  if (!asked) return {"git", Health::kFailed, asked.error().message};
  return {"git", Health::kOk, fmt::format("{}, {}", Trim(asked->out), *git)};
}

Finding ExamineState(const Environment& environment) {
  const Result<journal::StateDirectory> state = journal::StateDirectory::Locate(environment);
  if (!state) return {"state_directory", Health::kFailed, state.error().message};
  for (Path place = state->path(); ::access((place / "").c_str(), W_OK) != 0;
       place = place.parent_path()) {
    if (errno == ENOENT) continue;
    return {"state_directory", Health::kFailed,
            FailErrno("cannot write in {}", place).value().message +
                "; set CORDON_STATE_DIR to a directory of your own"};
  }
  return {"state_directory", Health::kOk, state->path()};
}

// A harness is asked for its version outside any sandbox, so it must not be one that a worker left.
harness::LaunchRequest RequestFromHere(const Environment& environment) {
  harness::LaunchRequest request{.host_environment = environment, .worktree = "/nonexistent"};
  if (const Result<GitIn> here = UsersGit(".", environment);
      here && here->directory != Lookup(environment, "HOME")) {
    request.worktree = here->directory;
    request.untrusted = here->untrusted;
  }
  return request;
}

Finding JudgeHarness(const std::string& name, const Result<harness::Program>& program) {
  if (!program) {
    const Error& error = program.error();
    return {name, error.code == ENOENT ? Health::kAbsent : Health::kFailed, error.message};
  }
  const std::string version = program->version.empty() ? "version unknown" : program->version;
  return {name, Health::kOk, fmt::format("{}, {}", version, program->path)};
}

}  // namespace

bool Healthy(const std::vector<Finding>& findings) {
  return std::ranges::count(findings, Health::kFailed, &Finding::health) == 0;
}

Result<std::vector<Finding>> ExamineBackend(profile::Backend backend,
                                            const Environment& environment) {
  TrialGround ground = CORDON_TRY(TrialGround::Make(backend, environment));
  std::vector<Finding> findings;
  // A launch ends at its first failure. Waiving that, where Cordon lets us, shows the next.
  Json waived = Json::array();
  Trial trial = CORDON_TRY(ground.Run("", TrialGround::Work::kCommit));
  while (const Control* failed = FirstFailed(trial)) {
    if (std::ranges::count(findings, failed->name, &Finding::name) != 0) return findings;
    findings.push_back({failed->name, Health::kFailed, failed->detail});
    waived.push_back(failed->name);
    trial = CORDON_TRY(ground.Run(Waiving(waived), TrialGround::Work::kCommit));
    if (trial.controls.empty()) return findings;
  }
  AddControls(trial, findings);
  if (!trial.problem.empty()) {
    findings.push_back({"trial_run", Health::kFailed, trial.problem});
    return findings;
  }
  findings.push_back(
      {"trial_run", Health::kOk, "a commit landed, and a write outside the worktree did not"});
  for (const Extra& extra : kExtras) {
    const std::string settings = Waiving(waived).append(extra.settings);
    findings.push_back(
        JudgeExtra(extra, CORDON_TRY(ground.Run(settings, TrialGround::Work::kLook))));
  }
  return findings;
}

std::vector<Finding> ExamineHost(const Environment& environment) {
  return {ExamineKernel(), ExamineGit(environment), ExamineState(environment)};
}

Result<std::vector<Finding>> ExamineHarnesses(const Environment& environment) {
  const harness::LaunchRequest request = RequestFromHere(environment);
  std::vector<Finding> findings;
  for (const profile::Listing& listing : CORDON_TRY(profile::ListShipped())) {
    if (listing.role != profile::Role::kHarness) continue;
    const profile::Profile profile = CORDON_TRY(profile::Load({{listing.name}}, environment));
    findings.push_back(JudgeHarness(listing.name, harness::FindProgram(profile, request)));
  }
  return findings;
}

}  // namespace cordon::deploy
