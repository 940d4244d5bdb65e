#include "entry.h"

#include "cordon/base/text.h"
#include "fields.h"
#include "words.h"

namespace cordon::journal {
namespace {

constexpr std::size_t kGlanceSize = 160;

std::string Operand(const Json& record) {
  const Json& input = Member(record, "input");
  for (const std::string_view key : {"command", "cmd", "url", "model"}) {
    // Codex sends a patch as a "command"; its paths say more.
    if (Member(input, key).is_string() && StringMember(record, "action") != "write") {
      return TextOf(input, key);
    }
  }
  if (StringMember(record, "kind") == "git") {
    for (const std::string_view key : {"ref", "path"}) {
      if (Member(input, key).is_string()) return TextOf(input, key);
    }
  }
  const policy::Event event = policy::EventFromJson(record).value_or(policy::Event());
  std::vector<std::string> parts = event.hosts;
  for (const shell::Command& command : event.commands) parts.push_back(Join(command.words, " "));
  if (parts.empty()) {
    for (const policy::PathFact& path : event.paths) {
      parts.push_back(path.normal.relative.value_or(path.spelling));
    }
  }
  return parts.empty() ? AsText(input) : Join(parts, ", ");
}

Entry DecisionEntry(const Json& record) {
  Entry entry{Tone::kGood, "allow", Subject(record)};
  if (StringMember(record, "verdict") != "allow") {
    entry.tone = Tone::kBad;
    entry.label = "deny";
    entry.note = Clauses({TextOf(record, "rule"), TextOf(record, "reason")}, ": ");
  } else if (FlagOf(record, "auto_accepted")) {
    entry.tone = Tone::kNotice;
    entry.note = "auto-accepted: " + TextOf(record, "accepted_via");
  } else if (StringMember(record, "kind") == "model_request") {
    entry.tone = Tone::kQuiet;
  }
  const std::string ask = TextOf(Member(record, "ask"), "outcome");
  entry.note = Clauses({ask.empty() ? "" : "ask " + ask,
                        record.contains("rewritten_input") ? "rewritten" : "", entry.note});
  return entry;
}

Entry TurnEntry(const Json& record) {
  const Json& usage = Member(record, "usage");
  const std::string end = TextOf(record, "end");
  return {end == "complete" ? Tone::kQuiet : Tone::kNotice, "turn", TextOf(record, "model"),
          Clauses({end == "complete" ? "" : end, TextOf(record, "error"),
                   Counted(CountOf(usage, "output"), "output token"),
                   Dollars(NumberOf(record, "spend_usd"))})};
}

Entry ResultEntry(const Json& record) {
  const std::optional<Seq> decision = SeqOf(record, "decision_seq");
  return {Tone::kQuiet, "result",
          TextOf(record, "tool") + (FlagOf(record, "failed") ? " failed" : " returned"),
          decision ? fmt::format("record {}", *decision) : "no decision"};
}

Entry OtherEntry(Json record) {
  std::string type = TextOf(record, "type");
  for (const char* key : {"v", "seq", "time", "run", "type", "prev"}) record.erase(key);
  return {Tone::kQuiet, std::move(type), Dump(record)};
}

Entry WholeEntry(const Json& record) {
  const std::string_view type = StringMember(record, "type");
  const auto text = [&](std::string_view key) { return TextOf(record, key); };
  if (type == "decision") return DecisionEntry(record);
  if (type == "tool_result") return ResultEntry(record);
  if (type == "model_turn") return TurnEntry(record);
  if (type == "ask") {
    return {Tone::kNotice, "ask", Subject(record), Clauses({"id " + text("id"), text("reason")})};
  }
  if (type == "run_started") {
    const std::string parent(StringMember(Member(record, "resumed_from"), "run"));
    return {Tone::kPlain, "start", Clauses({text("verb"), Task(record)}, ": "),
            Clauses({text("profile_name").empty() ? "" : "profile " + text("profile_name"),
                     parent.empty() ? "" : "continuing " + parent})};
  }
  if (type == "control") {
    return {ToneOfControl(text("state")), "control", text("name") + " " + text("state"),
            Clauses({text("mechanism"), text("detail")})};
  }
  if (type == "control_fired") return {Tone::kBad, "fired", text("control"), text("detail")};
  if (type == "conversation") {
    return {Tone::kQuiet, "resume", text("error").empty() ? "conversation kept" : "not possible",
            text("error")};
  }
  if (type == "answer") return {Tone::kPlain, "answer", text("answer")};
  if (type == "landed") {
    return {text("error").empty() ? Tone::kPlain : Tone::kBad, "landed", BranchPhrase(record),
            text("error")};
  }
  if (type == "repeated") {
    return {Tone::kQuiet, "again",
            fmt::format("record {}, {}", CountOf(record, "decision_seq"),
                        Counted(CountOf(record, "count"), "more time"))};
  }
  if (type == "child_started") return {Tone::kPlain, "task", text("task"), "run " + text("child")};
  if (type == "child_ended") {
    return {ToneOfOutcome(text("outcome")), "task", text("task") + " " + text("outcome"),
            Clauses({"run " + text("child"), TextOf(Member(record, "cause"), "detail")})};
  }
  if (type == "torn_line") {
    return {Tone::kNotice, "torn",
            Counted(CountOf(record, "bytes"), "byte") + " of an unfinished record were removed"};
  }
  if (type == "run_ended") {
    const Json& cause = Member(record, "cause");
    return {ToneOfOutcome(text("outcome")), "end", text("outcome"),
            Clauses({TextOf(cause, "code"), TextOf(cause, "detail")}, ": ")};
  }
  return OtherEntry(record);
}

}  // namespace

Entry EntryOf(const Json& record) {
  Entry entry = WholeEntry(record);
  entry.subject = Abbreviate(entry.subject, kGlanceSize);
  entry.note = Abbreviate(entry.note, 2 * kGlanceSize);
  return entry;
}

std::span<const std::string_view> BeyondAGlance(std::string_view type) {
  static constexpr auto kDetails =
      Names("run", "prev", "call_id", "harness", "layer", "paths", "deciding", "others", "changes",
            "state", "proposed", "output", "request", "response");
  if (type == "decision" || type == "tool_result" || type == "model_turn") return kDetails;
  return {};
}

std::string Subject(const Json& record) {
  const std::string kind = TextOf(record, "kind");
  const std::string name =
      Clauses({kind == "tool_call" || kind == "git" ? "" : kind, TextOf(record, "tool")}, " ");
  return Abbreviate(Clauses({name, Operand(record)}, ": "), kGlanceSize);
}

std::string Task(const Json& run_started) {
  const std::string prompt = TextOf(run_started, "prompt");
  return prompt.empty() ? ShellJoin(TextsOf(run_started, "argv")) : prompt;
}

policy::Opinion DecidingOpinion(const Json& record) {
  return policy::OpinionFromJson(Member(record, "deciding")).value_or(policy::Opinion());
}

Tone ToneOfOutcome(std::string_view outcome) {
  if (outcome == "completed") return Tone::kGood;
  return outcome == "stopped" || outcome.empty() ? Tone::kNotice : Tone::kBad;
}

Tone ToneOfControl(std::string_view state) {
  if (state == "attached") return Tone::kGood;
  if (state == "not_requested") return Tone::kQuiet;
  return state == "waived" ? Tone::kNotice : Tone::kBad;
}

}  // namespace cordon::journal
