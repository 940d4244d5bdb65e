#include "cordon/journal/records.h"

#include "fields.h"

namespace cordon::journal {

Json ToJson(const Person& person) {
  return {{"uid", person.uid}, {"pid", person.pid}, {"terminal", person.terminal}};
}

Record ToRecord(const Control& control) {
  // Every start writes dozens, and a braced list would make each member twice.
  Record record{"control"};
  record.fields["name"] = control.name;
  record.fields["state"] = Name(control.state);
  record.fields["mechanism"] = control.mechanism;
  record.fields["detail"] = control.detail;
  return record;
}

Record ToRecord(const Fired& fired) {
  Record record{"control_fired", {{"control", fired.control}, {"detail", fired.detail}}};
  if (fired.by) record.fields["by"] = ToJson(*fired.by);
  return record;
}

Record ToRecord(const Landed& landed) {
  Json kept = Json::array();
  for (const KeptRef& ref : landed.kept) {
    kept.push_back(
        {{"ref", ref.ref}, {"commit", ref.commit}, {"why", ref.why}, {"remedy", ref.remedy}});
  }
  Json set_aside = Json::array();
  for (const SetAside& file : landed.set_aside) {
    set_aside.push_back({{"path", file.path},
                         {"saved_at", file.saved_at},
                         {"why", file.why},
                         {"remedy", file.remedy}});
  }
  Json originals = Json::array();
  for (const Original& file : landed.originals) {
    originals.push_back(
        {{"path", file.path}, {"removed", file.removed}, {"saved_at", file.saved_at}});
  }
  return {"landed",
          {{"branch", landed.branch},
           {"commit_before", landed.commit_before},
           {"commit_after", landed.commit_after},
           {"new_branches", landed.new_branches},
           {"changed_files", landed.changed_files},
           {"kept", std::move(kept)},
           {"set_aside", std::move(set_aside)},
           {"error", landed.error},
           {"stranded", landed.stranded},
           {"originals", std::move(originals)}}};
}

Record ToRecord(const Answered& answered) {
  return {"answer", {{"answer", answered.answer}}};
}

Json ToJson(const Ending& ending) {
  const Cause& cause = ending.cause;
  return {{"outcome", Name(ending.outcome)},
          {"exit_code", OrNull(ending.exit_code)},
          {"cause",
           {{"code", Name(cause.code)},
            {"control", cause.control.empty() ? Json() : Json(cause.control)},
            {"seq", OrNull(cause.seq)},
            {"detail", cause.detail}}}};
}

Result<Ending> EndingFromJson(const Json& value) {
  const Json& cause = Member(value, "cause");
  Ending ending;
  ending.outcome = CORDON_TRY(EnumOf<Outcome>(value, "outcome"));
  if (const auto code = IntegerMember(value, "exit_code")) {
    ending.exit_code = static_cast<int>(*code);
  }
  ending.cause.code = CORDON_TRY(EnumOf<CauseCode>(cause, "code"));
  ending.cause.control = TextOf(cause, "control");
  ending.cause.seq = SeqOf(cause, "seq");
  ending.cause.detail = TextOf(cause, "detail");
  return ending;
}

}  // namespace cordon::journal
