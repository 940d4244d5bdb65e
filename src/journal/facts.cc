#include "facts.h"

#include <algorithm>
#include <span>

#include "cordon/base/text.h"
#include "entry.h"
#include "fields.h"
#include "words.h"

namespace cordon::journal {
namespace {

std::string OpinionPhrase(const policy::Opinion& opinion) {
  const std::string said = opinion.failure.empty()
                               ? fmt::format("said {}", Name(opinion.verdict))
                               : fmt::format("gave no verdict ({}), which denies", opinion.failure);
  return Clauses({SpeakerPhrase(opinion) + " " + said, Excerpt(opinion.reason)}, ": ");
}

std::string_view AcceptancePhrase(AcceptedVia via) {
  switch (via) {
    case AcceptedVia::kBypassFlag:
      return "the harness ran under its bypass flag";
    case AcceptedVia::kPromptAnswer:
      return "Cordon answered the harness's permission prompt";
    case AcceptedVia::kKeystroke:
      return "Cordon typed the answer to the harness's prompt";
    case AcceptedVia::kAskDefault:
      return "the profile accepts asks when nobody is there";
    case AcceptedVia::kNoGate:
      return "the harness has no permission gate of its own";
  }
  return {};
}

std::string AskPhrase(AskOutcome outcome, const Json& approver) {
  switch (outcome) {
    case AskOutcome::kUnattended:
      return "none: it needed approval, and nobody was there to ask";
    case AskOutcome::kAccepted:
      return "none: it needed approval, and was auto-accepted";
    case AskOutcome::kApproved:
      return "approved by " + PersonPhrase(approver);
    case AskOutcome::kRejected:
      return "rejected by " + PersonPhrase(approver);
    case AskOutcome::kTimeout:
      return "none: nobody answered before the deadline";
    case AskOutcome::kDisconnected:
      return "none: the worker disconnected before anyone answered";
  }
  return {};
}

std::string ConsentPhrase(const Json& record) {
  if (const auto via = FromName<AcceptedVia>(StringMember(record, "accepted_via"))) {
    return fmt::format("none: auto-accepted, as {}", AcceptancePhrase(*via));
  }
  const auto outcome = FromName<AskOutcome>(StringMember(Member(record, "ask"), "outcome"));
  return outcome ? AskPhrase(*outcome, Member(record, "approver")) : "";
}

std::string PathPhrase(const policy::PathFact& path) {
  constexpr auto kUses = Names("reads", "writes", "removes");
  const paths::Normal& normal = path.normal;
  const std::string place = normal.relative ? "inside the worktree" : "outside the worktree";
  return fmt::format("{} {} ({})", kUses.at(static_cast<std::size_t>(path.use)),
                     normal.path.empty() ? path.spelling : normal.path,
                     normal.problem.empty() ? place : normal.problem);
}

Facts EventFacts(const policy::Event& event) {
  std::vector<std::string> commands;
  commands.reserve(event.commands.size());
  for (const shell::Command& command : event.commands) commands.push_back(ShellJoin(command.words));
  std::vector<std::string> paths;
  paths.reserve(event.paths.size());
  for (const policy::PathFact& path : event.paths) paths.push_back(PathPhrase(path));
  Facts facts;
  facts.Add("Commands", Excerpt(Join(commands, "\n")));
  facts.Add("Paths", Excerpt(Join(paths, "\n")));
  facts.Add("Hosts", Excerpt(Join(event.hosts, "\n")));
  facts.Add("Unknown", Excerpt(Join(event.unknowns, "\n")));
  facts.Add("Fault", Excerpt(event.fault));
  facts.Add("Sub-agent", Excerpt(event.agent));
  facts.Add("Call id", Excerpt(event.call_id));
  return facts;
}

std::string OriginalsPhrase(const Json::array_t& files) {
  constexpr std::size_t kListed = 10;
  std::vector<std::string> lines;
  for (const Json& file : std::span(files).first(std::min(files.size(), kListed))) {
    const std::string copy = TextOf(file, "saved_at");
    lines.push_back(Printable(fmt::format(
        "{} was {}; {}", TextOf(file, "path"), FlagOf(file, "removed") ? "removed" : "changed",
        copy.empty() ? "it could not be saved" : "yours is at " + copy)));
  }
  if (files.size() > kListed) lines.push_back(fmt::format("and {} more", files.size() - kListed));
  return Join(lines, "\n");
}

}  // namespace

void Facts::Add(std::string label, std::string text) {
  if (!text.empty()) list_.push_back({std::move(label), std::move(text)});
}

void Facts::Add(const Facts& more) {
  list_.insert(list_.end(), more.list_.begin(), more.list_.end());
}

std::string Facts::Aligned() const {
  std::size_t width = 0;
  for (const Fact& fact : list_) width = std::max(width, fact.label.size());
  std::string text;
  for (const Fact& fact : list_) {
    std::string_view label = fact.label;
    for (const std::string_view line : Split(fact.text, '\n')) {
      text += fmt::format("  {:<{}}  {}\n", std::exchange(label, ""), width,
                          Printable(line, Newlines::kKeep));
    }
  }
  return text;
}

std::string Excerpt(const Json& value) {
  constexpr std::size_t kExcerptSize = 4000;
  if (value.is_structured() && value.empty()) return {};
  const std::string text = AsText(value);
  if (text.size() <= kExcerptSize) return std::string(Trim(text));
  return fmt::format("{} ({} bytes in all)", Abbreviate(text, kExcerptSize), text.size());
}

Facts StartFacts(const Json& run_started) {
  const auto text = [&](std::string_view key) { return TextOf(run_started, key); };
  Facts facts;
  facts.Add("Prompt", Excerpt(text("prompt")));
  facts.Add("Command", Excerpt(ShellJoin(TextsOf(run_started, "argv"))));
  facts.Add("Harness", text("harness_version"));
  facts.Add("Profile", text("profile_name"));
  facts.Add("Overrides", Excerpt(Member(run_started, "overrides")));
  const Json& parent = Member(run_started, "parent");
  facts.Add("Task", Clauses({TextOf(parent, "task"), TextOf(parent, "run")}, ", of run "));
  facts.Add("Terms", Excerpt(Member(run_started, "crew")));
  facts.Add("Continues", TextOf(Member(run_started, "continues"), "run"));
  facts.Add("Worktree", text("worktree"));
  facts.Add("Began on", Clauses({text("branch"), text("commit")}, " at "));
  facts.Add("Started",
            Clauses({text("time"), PersonPhrase(Member(run_started, "started_by"))}, " by "));
  return facts;
}

Facts CauseFacts(const RunDigest& digest) {
  Facts facts;
  const Json& cause = Member(digest.ended, "cause");
  if (StringMember(cause, "code") == "finished") return facts;
  const std::string control = TextOf(cause, "control");
  const std::optional<Seq> seq = SeqOf(cause, "seq");
  facts.Add("Cause", Clauses({TextOf(cause, "code"), control.empty() ? "" : "control " + control,
                              seq ? fmt::format("record {}", *seq) : ""},
                             ", "));
  facts.Add("Detail", TextOf(cause, "detail"));
  for (const Json& fired : digest.fired) {
    if (SeqOf(fired, "seq") == seq) facts.Add("Stopped by", PersonPhrase(Member(fired, "by")));
  }
  return facts;
}

Facts RescueFacts(const Json& landed) {
  Facts facts;
  facts.Add("Not landed", TextOf(landed, "error"));
  for (const Json& kept : ListOf(landed, "kept")) {
    const std::string ref = TextOf(kept, "ref");
    facts.Add("Kept", Clauses({ref, TextOf(kept, "why")}, ": "));
    // That command overwrites the worker's changes, so it must not read as advice.
    facts.Add(ref.ends_with("/before") ? "To undo the run" : "Remedy", TextOf(kept, "remedy"));
  }
  for (const Json& file : ListOf(landed, "set_aside")) {
    facts.Add("Set aside", Clauses({TextOf(file, "path"), TextOf(file, "why")}, ": "));
    facts.Add("Saved at", TextOf(file, "saved_at"));
    facts.Add("Remedy", TextOf(file, "remedy"));
  }
  facts.Add("Not in git", OriginalsPhrase(ListOf(landed, "originals")));
  return facts;
}

Facts DecisionFacts(const Json& record) {
  const policy::Opinion deciding = DecidingOpinion(record);
  Facts facts;
  facts.Add("Decided by", OpinionPhrase(deciding));
  for (const Json& other : ListOf(record, "others")) {
    if (const auto said = policy::OpinionFromJson(other)) facts.Add("Also", OpinionPhrase(*said));
  }
  facts.Add("Consent", ConsentPhrase(record));
  facts.Add("Note", Excerpt(Member(Member(record, "ask"), "note")));
  facts.Add("Deadline", TextOf(record, "deadline"));
  if (StringMember(record, "verdict") != "allow") facts.Add("To permit", Excerpt(deciding.remedy));
  facts.Add("Ends the run", std::string(Name(deciding.stop)));
  facts.Add("Input", Excerpt(Member(record, "input")));
  facts.Add("Rewritten to", Excerpt(Member(record, "rewritten_input")));
  if (const auto event = policy::EventFromJson(record)) facts.Add(EventFacts(*event));
  facts.Add("State read", Excerpt(Member(record, "state")));
  facts.Add("State changes", Excerpt(Member(record, "changes")));
  facts.Add("Raised by record", AsText(Member(record, "tool_call_seq")));
  facts.Add("Prompted in record", AsText(Member(record, "prompt_seq")));
  const Json& keystroke = Member(record, "keystroke");
  facts.Add("Screen", TextOf(keystroke, "screen"));
  if (const std::string key = TextOf(keystroke, "key"); !key.empty()) {
    facts.Add("Key", fmt::format("{}, attempt {}", Dump(key), CountOf(keystroke, "attempt")));
  }
  return facts;
}

Facts ResultFacts(const Json& tool_result) {
  Facts facts;
  facts.Add("Result", fmt::format("the tool {} (record {})",
                                  FlagOf(tool_result, "failed") ? "failed" : "returned",
                                  CountOf(tool_result, "seq")));
  facts.Add("Output", Excerpt(Member(tool_result, "output")));
  return facts;
}

Facts TurnFacts(const Json& model_turn) {
  const auto text = [&](std::string_view key) { return TextOf(model_turn, key); };
  const double unmeasured = NumberOf(model_turn, "unmeasured_usd");
  Facts facts;
  facts.Add("Model", text("answered_by").empty() ? text("model") : text("answered_by"));
  facts.Add("Reply",
            Clauses({text("end"), text("stop_reason"), text("error"),
                     FlagOf(model_turn, "cut_by_cap") ? "cut short by the spend cap" : ""}));
  facts.Add("Tokens", Excerpt(Member(model_turn, "usage")));
  facts.Add("Spend", Clauses({Dollars(NumberOf(model_turn, "spend_usd")),
                              unmeasured > 0 ? Dollars(unmeasured) + " unmeasured" : ""}));
  facts.Add("Model said", Excerpt(SpokenText(Member(model_turn, "response"))));
  return facts;
}

std::string SpokenText(const Json& message) {
  constexpr auto kProseKeys = Names("text", "thinking", "content", "output");
  std::vector<std::string> pieces;
  if (!message.is_structured()) return {};
  for (const auto& item : message.items()) {
    const bool prose = item.value().is_string() && std::ranges::count(kProseKeys, item.key()) > 0;
    std::string piece = prose ? AsText(item.value()) : SpokenText(item.value());
    if (!piece.empty()) pieces.push_back(std::move(piece));
  }
  return Join(pieces, "\n");
}

}  // namespace cordon::journal
