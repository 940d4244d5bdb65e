#include "cordon/supervisor/run.h"

#include <unistd.h>

#include "cordon/base/log.h"
#include "cordon/base/text.h"
#include "cordon/base/units.h"
#include "cordon/journal/show.h"
#include "cordon/supervisor/exit_status.h"
#include "launch_options.h"
#include "output.h"
#include "verb.h"

namespace cordon::cli {
namespace {

constexpr std::size_t kMaxPrompt = std::size_t{8} << 20;

Result<std::string> PromptFrom(std::string argument) {
  Result<std::string> prompt =
      argument == "-" ? ReadAll(STDIN_FILENO, kMaxPrompt) : std::move(argument);
  if (!prompt) return Fail("the prompt on standard input: {}", prompt.error().message);
  if (Trim(*prompt).empty()) return Fail("the prompt is empty");
  return prompt;
}

// What a person would want to know before walking away.
void AnnounceRun(const supervisor::RunPlan& plan) {
  const profile::Limits& limits = plan.profile.limits;
  std::vector<std::string> caps;
  if (limits.spend_usd) caps.push_back(fmt::format("spend cap ${:g}", *limits.spend_usd));
  for (const auto& [name, usd] : limits.daily_usd) {
    caps.push_back(fmt::format("daily budget {} ${:g}", name, usd));
  }
  const std::string harness = plan.profile.harness.name + " " + plan.launch->version;
  log::Info("run {}: {} in {}\ntime limit {}, {}, {}", plan.run.id, Trim(harness),
            plan.view.worktree.root, FormatDuration(*limits.time),
            caps.empty() ? "no spend cap" : Join(caps, ", "),
            limits.memory ? "memory cap " + FormatSize(*limits.memory) : "no memory cap");
  if (const std::string& key = plan.profile.harness.key_inside; !key.empty()) {
    log::Warning("the worker can read {}, and its spend is not metered", key);
  }
  if (const std::optional<journal::Inheritance>& parent = plan.resumed_from) {
    log::Info("it continues run {}, after a spend of ${:.4g}{}", parent->run, parent->spend_usd,
              limits.spend_usd ? " that has been taken off the cap" : "");
  }
}

supervisor::Progress LiveDecisions(const Environment& environment) {
  if (::isatty(STDERR_FILENO) == 0) return nullptr;
  return [color = journal::ColorFor(STDERR_FILENO, environment)](journal::Seq seq,
                                                                 const journal::Record& record) {
    const bool routine = StringMember(record.fields, "kind") == Name(Kind::kModelRequest) &&
                         StringMember(record.fields, "verdict") == Name(Verdict::kAllow);
    if (routine || (record.type != "decision" && record.type != "ask")) return;
    PrintDiagnostic(journal::RecordLine(journal::Stamped(record, seq), color) + '\n');
  };
}

void PrintAnswer(const std::string& answer) {
  if (answer.empty()) return;
  // Whatever reads a pipe may end at a terminal too. --json has the exact text.
  Print(Printable(answer, Newlines::kKeep));
  if (!answer.ends_with('\n')) Print("\n");
}

Result<int> RunHarness(Arguments& arguments, const Environment& environment) {
  LaunchOptions options(arguments, "It names the harness, as in `-p claude`");
  supervisor::HarnessTask task;
  bool json = false;
  arguments.Flag("--json", json, "Print the result as one object, in place of the answer");
  std::vector<std::string> resume;
  arguments.Option("--resume", "RUN", resume, "Continue the conversation of a run that has ended");
  arguments.Positional("PROMPT", task.prompt, "The task, or - to read it from standard input");
  arguments.Rest("HARNESS_ARGS...", task.extra_arguments, "Passed on to the harness");
  CORDON_TRY(arguments.Parse());
  if (!options.names_profile()) return Fail("name a harness, as in `-p claude` or `-p codex`");
  if (resume.size() > 1) return Fail("--resume takes one run");
  if (!resume.empty()) task.resume = resume.front();
  task.prompt = CORDON_TRY(PromptFrom(std::move(task.prompt)));

  auto launch = CORDON_TRY(options.Prepare(std::move(task), environment));
  if (!launch) return 0;
  auto& [plan, hull] = *launch;
  AnnounceRun(plan);
  const supervisor::Conclusion conclusion =
      CORDON_TRY(supervisor::Supervise(plan, std::move(hull), LiveDecisions(environment)));

  const journal::RunDigest digest = CORDON_TRY(journal::DigestRun(plan.run.journal()));
  if (json) {
    PrintJsonLine(journal::ResultJson(digest));
  } else {
    PrintAnswer(digest.answer);
  }
  PrintSummary(digest, environment);
  return conclusion.ending.exit_code.value_or(supervisor::kRefusedStatus);
}

}  // namespace

extern const Verb kRunVerb{"run", Group::kWork, "Run a coding agent on a prompt, headless",
                           RunHarness, supervisor::kRefusedStatus};

}  // namespace cordon::cli
