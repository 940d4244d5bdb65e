// The records that hold the policy's values, which a replay reads back.
#include "cordon/journal/records.h"
#include "fields.h"

namespace cordon::journal {
namespace {

template <typename T>
Json ToJsonList(const std::vector<T>& values) {
  Json list = Json::array();
  for (const T& value : values) list.push_back(policy::ToJson(value));
  return list;
}

void AddOpinion(Json& fields, const policy::Opinion& opinion) {
  fields["layer"] = Name(opinion.layer);
  fields["rule"] = opinion.rule;
  fields["reason"] = opinion.reason;
  fields["deciding"] = policy::ToJson(opinion);
}

void AddDecision(Json& fields, const policy::Decision& decision) {
  AddOpinion(fields, decision.deciding);
  fields["others"] = ToJsonList(decision.others);
  fields["changes"] = ToJsonList(decision.changes);
  if (!decision.relied_on.is_null()) fields["state"] = decision.relied_on;
}

Result<policy::Decision> DecisionFromRecord(const Json& record) {
  policy::Decision decision;
  decision.deciding = CORDON_TRY(policy::OpinionFromJson(Member(record, "deciding")));
  for (const Json& other : ListOf(record, "others")) {
    decision.others.push_back(CORDON_TRY(policy::OpinionFromJson(other)));
  }
  for (const Json& change : ListOf(record, "changes")) {
    decision.changes.push_back(CORDON_TRY(policy::StateChangeFromJson(change)));
  }
  decision.relied_on = Member(record, "state");
  return decision;
}

Result<AskAnswer> AskFromRecord(const Json& record) {
  const Json& ask = Member(record, "ask");
  AskAnswer answer{.id = TextOf(ask, "id"), .note = TextOf(ask, "note")};
  answer.outcome = CORDON_TRY(EnumOf<AskOutcome>(ask, "outcome"));
  if (const Json& approver = Member(record, "approver"); approver.is_object()) {
    answer.approver = Person{.uid = static_cast<std::uint32_t>(CountOf(approver, "uid")),
                             .pid = static_cast<std::int32_t>(CountOf(approver, "pid")),
                             .terminal = FlagOf(approver, "terminal")};
  }
  return answer;
}

}  // namespace

Record ToRecord(const RunStarted& started) {
  Json files = Json::array();
  for (const profile::Source& source : started.profile->sources) {
    files.push_back(
        {{"path", source.path}, {"owner", OrNull(source.owner)}, {"sha256", source.sha256}});
  }
  Record record{"run_started",
                {{"verb", started.verb},
                 {"profile_name", started.profile->name},
                 {"profile_files", std::move(files)},
                 {"started_by", ToJson(started.started_by)},
                 {"prompt", started.prompt},
                 {"worktree", started.scope.root},
                 {"scope", policy::ToJson(started.scope)},
                 {"branch", started.branch},
                 {"commit", started.commit},
                 {"harness_version", started.harness_version},
                 {"argv", started.argv},
                 {"cordon_version", CORDON_VERSION}}};
  record.fields["profile"] = started.profile->resolved;
  record.fields["overrides"] = started.overrides.is_null() ? Json::object() : started.overrides;
  if (const std::optional<Inheritance>& parent = started.resumed_from) {
    record.fields["resumed_from"] = {
        {"run", parent->run}, {"state", parent->state}, {"spend_usd", parent->spend_usd}};
  }
  if (const std::optional<Lineage>& lineage = started.lineage) {
    record.fields["parent"] = {{"run", lineage->parent}, {"task", lineage->task}};
  }
  return record;
}

Record ToRecord(const Asked& asked) {
  Json fields = policy::ToJson(asked.event);
  AddOpinion(fields, asked.opinion);
  fields["id"] = asked.id;
  fields["deadline"] = FormatTime(asked.deadline);
  return {"ask", std::move(fields)};
}

// After a rewrite the facts at the top level are those of what would run, while `input` stays what
// the worker sent. The facts of that are kept in `proposed`.
Record ToRecord(const Decided& decided) {
  Json fields = policy::ToJson(decided.event);
  if (decided.original) {
    fields["rewritten_input"] = std::exchange(fields["input"], decided.original->input);
    fields["proposed"] = policy::ToJson(*decided.original);
    fields["proposed"].erase("input");
  }
  AddDecision(fields, decided.decision);
  fields["verdict"] = Name(decided.allowed ? Verdict::kAllow : Verdict::kDeny);
  fields["auto_accepted"] = decided.accepted_via.has_value();
  if (decided.accepted_via) fields["accepted_via"] = Name(*decided.accepted_via);
  if (const auto& ask = decided.ask) {
    fields["ask"] = {{"outcome", Name(ask->outcome)}, {"id", ask->id}, {"note", ask->note}};
    if (ask->approver) fields["approver"] = ToJson(*ask->approver);
  }
  if (decided.tool_call_seq) fields["tool_call_seq"] = *decided.tool_call_seq;
  if (const std::optional<Keystroke>& typed = decided.keystroke) {
    fields["keystroke"] = {
        {"screen", typed->screen}, {"key", typed->key}, {"attempt", typed->attempt}};
  }
  return {"decision", std::move(fields)};
}

Result<Decided> DecidedFromRecord(const Json& record) {
  Decided decided;
  decided.event = CORDON_TRY(policy::EventFromJson(record));
  if (Json proposed = Member(record, "proposed"); proposed.is_object()) {
    proposed["input"] = std::exchange(decided.event.input, Member(record, "rewritten_input"));
    decided.original = CORDON_TRY(policy::EventFromJson(proposed));
  }
  decided.decision = CORDON_TRY(DecisionFromRecord(record));
  decided.allowed = CORDON_TRY(EnumOf<Verdict>(record, "verdict")) == Verdict::kAllow;
  decided.accepted_via = FromName<AcceptedVia>(StringMember(record, "accepted_via"));
  if (record.contains("ask")) decided.ask = CORDON_TRY(AskFromRecord(record));
  decided.tool_call_seq = SeqOf(record, "tool_call_seq");
  return decided;
}

Record ToRecord(const Observed& observed) {
  const policy::ToolResult& result = observed.result;
  Json fields = {{"tool", result.tool},
                 {"action", Name(result.action)},
                 {"call_id", result.call_id},
                 {"failed", result.failed},
                 {"decision_seq", OrNull(observed.decision_seq)}};
  fields["output"] = result.output;
  AddDecision(fields, observed.decision);
  return {"tool_result", std::move(fields)};
}

Result<Observed> ObservedFromRecord(const Json& record) {
  Observed observed{.result = {.tool = TextOf(record, "tool"),
                               .call_id = TextOf(record, "call_id"),
                               .failed = FlagOf(record, "failed"),
                               .output = Member(record, "output")},
                    .decision_seq = SeqOf(record, "decision_seq")};
  observed.result.action = CORDON_TRY(EnumOf<Action>(record, "action"));
  observed.decision = CORDON_TRY(DecisionFromRecord(record));
  return observed;
}

}  // namespace cordon::journal
