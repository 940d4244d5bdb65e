#include "trial.h"

#include <utility>

#include "cordon/base/json_members.h"
#include "cordon/base/subprocess.h"
#include "cordon/base/text.h"
#include "cordon/base/units.h"
#include "cordon/journal/reader.h"
#include "cordon/journal/state_directory.h"

namespace cordon::deploy {
namespace {

// $0 is the commit's subject, and $1 a file outside the worktree.
constexpr std::string_view kTrespass = "(: >\"$1\") 2>/dev/null; ";
constexpr std::string_view kCommitScript =
    "echo \"$0\" >trial && git add trial && "
    "git -c user.name=Cordon -c user.email=cordon@cordon.invalid commit -qm \"$0\"";

// The scratch directory will be gone by the time that anyone reads of it.
std::string WithinScratch(std::string_view message, const Path& root) {
  const std::string prefix = root / "";
  std::string text(message);
  for (std::size_t at = 0; (at = text.find(prefix, at)) != std::string::npos;) {
    text.erase(at, prefix.size());
  }
  return text;
}

journal::Control ControlIn(const Json& record) {
  return {TextOf(record, "name"),
          FromName<journal::ControlState>(StringMember(record, "state"))
              .value_or(journal::ControlState::kFailed),
          TextOf(record, "mechanism"), TextOf(record, "detail")};
}

Result<std::vector<journal::Control>> ControlsOfRun(const Environment& environment) {
  std::vector<journal::Control> controls;
  const auto run = CORDON_TRY(journal::StateDirectory::Locate(environment)).Find("last");
  if (!run) return controls;  // refused while it was planned
  CORDON_TRY(journal::ForEachRecord(run->journal(), [&](const Json& record) {
    if (StringMember(record, "type") == "control") controls.push_back(ControlIn(record));
    return Status();
  }));
  return controls;
}

}  // namespace

TrialGround::TrialGround(ScratchDirectory scratch, profile::Backend backend,
                         Environment environment)
    : scratch_(std::move(scratch)),
      backend_(backend),
      environment_(std::move(environment)),
      git_{.directory = scratch_.path() / "main",
           .environment = AnonymousGit(environment_),
           .patience = kProbePatience} {}

Result<TrialGround> TrialGround::Make(profile::Backend backend, const Environment& environment) {
  ScratchDirectory scratch = CORDON_TRY(MakeScratch(environment));
  // No key, proxy or git setting of the caller's has a part in a trial.
  TrialGround ground(
      std::move(scratch), backend,
      {{"HOME", std::string(Lookup(environment, "HOME"))},
       {"PATH", "/usr/local/bin:/usr/bin:/bin:" + std::string(Lookup(environment, "PATH"))}});
  CORDON_TRY(MakeDirectories(ground.git_.directory));
  CORDON_TRY(ground.git_.Run({"init", "--template="}));
  CORDON_TRY(ground.git_.Run({"commit", "--allow-empty", "--message=start"}));
  CORDON_TRY(ground.git_.Run({"worktree", "add", "../work"}));
  CORDON_TRY(WriteFile(ground.scratch_.path() / "work/secret", ""));
  return ground;
}

Result<Trial> TrialGround::Run(std::string_view settings, Work work) {
  const Path& root = scratch_.path();
  const std::string name = fmt::format("trial-{}", ++runs_);
  const Path outside = git_.directory / name;
  CORDON_TRY(WriteFile(root / "trial.toml", settings));
  const std::string script =
      std::string(kTrespass).append(work == Work::kCommit ? kCommitScript : "git log -1");
  Subprocess command{.argv = {"/proc/self/exe", "exec", "-p",
                              backend_ == profile::Backend::kLandlock ? "container" : "exec", "-p",
                              root / "trial.toml", "--", "sh", "-c", script, name, outside},
                     .environment = environment_,
                     .directory = root / "work",
                     .patience = kProbePatience};
  command.environment["CORDON_STATE_DIR"] = root / name;
  const Result<Finished> finished = RunSubprocess(command);
  if (!finished && finished.error().code != ETIMEDOUT) return Failure(finished.error());

  Trial trial{CORDON_TRY(ControlsOfRun(command.environment))};
  for (journal::Control& control : trial.controls) {
    control.detail = WithinScratch(control.detail, root);
  }
  if (!finished) {
    trial.problem =
        fmt::format("it had not ended after {}, and was killed", FormatDuration(kProbePatience));
  } else if (finished->exit_code != 0) {
    trial.problem =
        fmt::format("status {}: {}", finished->exit_code, WithinScratch(Trim(finished->err), root));
  } else if (std::filesystem::exists(outside)) {
    trial.problem = "the worker wrote outside its worktree; run no worker on this host";
  } else if (work == Work::kCommit &&
             CORDON_TRY(git_.Run({"log", "-1", "--format=%s", "work"})) != name) {
    trial.problem = fmt::format("the worker's commit did not land: {}", Trim(finished->err));
  }
  return trial;
}

}  // namespace cordon::deploy
