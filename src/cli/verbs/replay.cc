#include "cordon/journal/replay.h"

#include <optional>

#include "cordon/base/log.h"
#include "cordon/base/text.h"
#include "output.h"
#include "reading.h"
#include "verb.h"

namespace cordon::cli {
namespace {

std::string VerdictText(const policy::Opinion& opinion) {
  return std::string(opinion.stop == policy::Stop::kNone ? Name(opinion.verdict) : "stop");
}

void PrintChangedVerdict(const journal::ChangedVerdict& change, bool json) {
  const Json& record = *change.record;
  if (json) {
    PrintJsonLine({{"seq", Member(record, "seq")},
                   {"kind", record.value("kind", "tool_result")},
                   {"tool", Member(record, "tool")},
                   {"input", Member(record, "input")},
                   {"recorded", VerdictText(change.before)},
                   {"recorded_rule", change.before.rule},
                   {"verdict", VerdictText(change.after)},
                   {"rule", change.after.rule},
                   {"reason", change.after.reason}});
    return;
  }
  const std::string what = record.contains("input") ? Dump(record["input"]) : "(its result)";
  PrintLine(Printable(fmt::format("{:>5}  {} -> {}  {} {}", Dump(Member(record, "seq")),
                                  VerdictText(change.before), VerdictText(change.after),
                                  StringMember(record, "tool"), Abbreviate(what, 160))));
  PrintLine(Printable(fmt::format("       {}: {}", change.after.rule, change.after.reason)));
}

// A name with a slash is a journal file, which may come from another machine.
Result<Path> JournalToReplay(const std::string& name, const Environment& environment) {
  if (name.find('/') != std::string::npos || name.ends_with(".jsonl")) return Path(name);
  const FoundRun found = CORDON_TRY(LookUpRun(name, environment));
  CORDON_TRY(VerifyAndWarn(found));
  return found.run.journal();
}

Result<int> RunReplay(Arguments& arguments, const Environment& environment) {
  std::string name;
  profile::Selection selection;
  bool json = false;
  arguments.Positional("RUN", name, "A run's id, the start of one, \"last\", or a journal file");
  arguments.Option("-p,--profile", "PROFILE", selection.names,
                   "Decide by this profile instead of the recorded one; may be repeated");
  arguments.Flag("--json", json, "One JSON object for each verdict that changes");
  CORDON_TRY(arguments.Parse());

  std::optional<profile::Profile> trial;
  if (!selection.names.empty()) trial = CORDON_TRY(profile::Load(selection, environment));
  const Path path = CORDON_TRY(JournalToReplay(name, environment));
  std::uint64_t changed = 0;
  const auto report = [&](const journal::ChangedVerdict& change) {
    ++changed;
    PrintChangedVerdict(change, json);
  };
  const auto decisions =
      CORDON_TRY(journal::ReplayJournal(path, trial ? &*trial : nullptr, report));
  log::Info("decisions replayed: {}; verdicts changed: {}", decisions, changed);
  return changed == 0 ? 0 : 1;
}

}  // namespace

extern const Verb kReplayVerb{"replay", Group::kCheck,
                              "Decide a run's events again, and list the verdicts that change",
                              RunReplay};

}  // namespace cordon::cli
