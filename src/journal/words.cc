#include "words.h"

#include <algorithm>

#include "cordon/base/units.h"
#include "cordon/journal/tree.h"
#include "fields.h"

namespace cordon::journal {
namespace {

std::string_view CausePhrase(CauseCode code) {
  switch (code) {
    case CauseCode::kFinished:
      return "The worker finished";
    case CauseCode::kWorkerFailed:
      return "The worker failed on its own";
    case CauseCode::kTimeLimit:
      return "Cordon stopped the worker at its time limit";
    case CauseCode::kMemoryLimit:
      return "Cordon stopped the worker at its memory limit";
    case CauseCode::kToolCallLimit:
      return "Cordon stopped the worker at its limit on tool calls";
    case CauseCode::kSpendCap:
      return "Cordon stopped the worker at its spend cap";
    case CauseCode::kPolicyStop:
      return "The policy stopped the run";
    case CauseCode::kHookBypassed:
      return "Cordon stopped the worker because its hook was bypassed";
    case CauseCode::kOperatorStop:
      return "The operator stopped the run";
    case CauseCode::kControlFailed:
      return "A control failed, and Cordon would not go on without it";
    case CauseCode::kSupervisorLost:
      return "The supervisor died, and the worker with it";
    case CauseCode::kHostRestarted:
      return "The machine restarted during the run";
  }
  return {};
}

}  // namespace

std::string Clauses(std::initializer_list<std::string> clauses, std::string_view separator) {
  std::string joined;
  for (const std::string& clause : clauses) {
    if (!joined.empty() && !clause.empty()) joined += separator;
    joined += clause;
  }
  return joined;
}

std::string Counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string Dollars(double amount) {
  return fmt::format("${:.{}f}", amount, amount > 0 && amount < 1 ? 4 : 2);
}

std::string TimeOfDay(const Json& record) {
  const std::string_view time = StringMember(record, "time");
  return std::string(time.substr(time.find('T') + 1, std::string_view("00:00:00").size()));
}

std::string TimeBetween(const Json& earlier, const Json& later) {
  const std::optional<Time> from = ParseTime(StringMember(earlier, "time"));
  const std::optional<Time> to = ParseTime(StringMember(later, "time"));
  return from && to ? FormatDuration(std::chrono::round<Duration>(*to - *from)) : "";
}

std::string PersonPhrase(const Json& person) {
  if (!person.is_object()) return {};
  return fmt::format("uid {}, pid {}, {}", CountOf(person, "uid"), CountOf(person, "pid"),
                     FlagOf(person, "terminal") ? "at a terminal" : "scripted (no terminal)");
}

std::string SpeakerPhrase(const policy::Opinion& opinion) {
  std::string speaker;
  if (opinion.layer == policy::Layer::kRules) {
    speaker = opinion.rule == "default" ? "the policy's default" : "rule " + opinion.rule;
  } else if (opinion.layer == policy::Layer::kEngine) {
    speaker = "engine " + opinion.rule;
  } else {
    speaker = Clauses({fmt::format("the {} layer", Name(opinion.layer)), opinion.rule}, ", ");
  }
  return opinion.source.empty() ? speaker : fmt::format("{} ({})", speaker, opinion.source);
}

std::string BranchPhrase(const Json& landed) {
  constexpr std::size_t kShortCommit = 10;
  const std::string before = TextOf(landed, "commit_before").substr(0, kShortCommit);
  const std::string after = TextOf(landed, "commit_after").substr(0, kShortCommit);
  const bool moved = !after.empty() && after != before;
  return Clauses(
      {TextOf(landed, "branch"), moved ? Clauses({before, after}, "..") : "no new commit",
       Counted(ListOf(landed, "changed_files").size(), "changed file")},
      ", ");
}

std::string SpendPhrase(const RunDigest& digest) {
  const double spend = NumberOf(digest.counted, "spend_usd");
  if (spend == 0 && digest.models.empty()) return {};
  const double unmeasured = NumberOf(digest.counted, "unmeasured_usd");
  const bool unpriced =
      std::ranges::any_of(digest.models, [](const auto& model) { return model.second.unpriced; });
  return Clauses(
      {Dollars(spend), digest.notional ? "notional, on a subscription" : "",
       unmeasured > 0 ? Dollars(unmeasured) + " of it was reserved and never measured" : "",
       unpriced ? "a model with no price is not counted" : ""});
}

std::string EndingSentence(const RunDigest& digest) {
  const Result<Ending> ending = EndingFromJson(digest.ended);
  if (!ending) {
    return StringMember(digest.started, "verb") == "guard"
               ? "A guarded session, with no sandbox. Its end is not recorded."
               : "The journal records no end.";
  }
  if (IsParent(digest.started)) {
    return fmt::format(
        "{}, whose workers are runs of their own.",
        StringMember(digest.started, "verb") == "mcp" ? "An MCP session" : "A batch");
  }
  std::string sentence(CausePhrase(ending->cause.code));
  if (ending->outcome == Outcome::kRefused) sentence = "Cordon refused to start the worker";
  if (ending->cause.control == "landing") sentence = "The worker's work did not all land";
  if (ending->cause.code == CauseCode::kWorkerFailed && ending->exit_code) {
    sentence += fmt::format(" with exit status {}", *ending->exit_code);
  }
  const std::uint64_t denials = CountOf(Member(digest.counted, "totals"), "denials");
  return sentence + (denials > 0 ? ", after " + Counted(denials, "denial") : "") + ".";
}

}  // namespace cordon::journal
