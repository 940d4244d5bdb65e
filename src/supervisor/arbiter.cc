#include "arbiter.h"

#include <algorithm>
#include <utility>

namespace cordon::supervisor {
namespace {

using journal::AskOutcome;

policy::Opinion SupervisorDenial(std::string rule, std::string reason) {
  return {.verdict = Verdict::kDeny,
          .layer = policy::Layer::kSupervisor,
          .rule = std::move(rule),
          .reason = std::move(reason)};
}

bool Consents(const std::optional<journal::AskAnswer>& answer) {
  return answer &&
         (answer->outcome == AskOutcome::kApproved || answer->outcome == AskOutcome::kAccepted);
}

// How an allowed event came to go ahead with no person's consent. Connections and model requests
// were never anyone's prompt.
std::optional<journal::AcceptedVia> HowAccepted(const journal::Decided& decided,
                                                journal::AcceptedVia for_tool_calls) {
  if (!decided.allowed || (decided.ask && decided.ask->approver)) return std::nullopt;
  if (decided.keystroke) return journal::AcceptedVia::kKeystroke;
  if (decided.event.kind == Kind::kPermissionPrompt) return journal::AcceptedVia::kPromptAnswer;
  if (decided.ask) return journal::AcceptedVia::kAskDefault;
  if (decided.event.kind == Kind::kToolCall) return for_tool_calls;
  return std::nullopt;
}

}  // namespace

struct Arbiter::Case {
  policy::Event event;
  std::vector<policy::Opinion> outside;
  Done done;  // empty once concluded

  // Kept only while an engine might rewrite the call.
  std::optional<std::pair<policy::Call, harness::Dialect>> source;
  std::optional<policy::Event> original;

  std::optional<journal::Keystroke> keystroke;
  bool needs_person = false;

  std::optional<OpenCall> prompted_by;
  std::string ask_id;
  std::optional<journal::AskAnswer> answer;
};

Arbiter::Withdraw Arbiter::Decide(policy::Call call, const harness::Dialect& dialect, Done done) {
  const auto matter = std::make_shared<Case>(Case{.done = std::move(done)});
  if (parts_.engines.Takes(call.kind)) matter->source.emplace(call, dialect);
  matter->event = policy::Examine(std::move(call), parts_.policy.scope(), parts_.view);
  Admit(matter);
  return [this, weak = std::weak_ptr(matter)] {
    if (const CasePtr waiting = weak.lock()) Abandon(waiting, "the caller stopped waiting");
  };
}

void Arbiter::Decide(policy::Event event, policy::Opinion opinion, Done done) {
  Admit(std::make_shared<Case>(
      Case{.event = std::move(event), .outside = {std::move(opinion)}, .done = std::move(done)}));
}

void Arbiter::DecideOnScreen(policy::Call call, journal::Keystroke keystroke,
                             std::optional<policy::Opinion> doubt, Done done) {
  const auto matter = std::make_shared<Case>(
      Case{.event = policy::Examine(std::move(call), parts_.policy.scope(), parts_.view),
           .done = std::move(done),
           .keystroke = std::move(keystroke),
           .needs_person = doubt.has_value()});
  if (doubt) matter->outside.push_back(std::move(*doubt));
  Admit(matter);
}

void Arbiter::Admit(const CasePtr& matter) {
  undecided_.push_back(matter);
  if (closed_) {
    Abandon(matter, *closed_);
  } else if (matter->event.fault.empty() && parts_.engines.Takes(matter->event.kind)) {
    Consult(matter);
  } else {
    Conclude(matter);
  }
}

void Arbiter::Consult(const CasePtr& matter) {
  parts_.engines.Consult(matter->event, CurrentState(), [this, matter](net::Consultation said) {
    if (matter->done) Consulted(matter, std::move(said));
  });
}

void Arbiter::Consulted(const CasePtr& matter, net::Consultation consultation) {
  // The second round is about the same call: it can refuse, but counts and rewrites nothing again.
  const bool first_round = !matter->original;
  for (policy::Opinion& opinion : consultation.opinions) {
    if (!first_round) opinion.changes.clear();
    matter->outside.push_back(std::move(opinion));
  }
  std::optional<Json>& input = consultation.rewritten_input;
  // A rewrite cannot overrule a refusal of what was proposed.
  if (first_round && input &&
      parts_.policy.Decide(matter->event, CurrentState(), matter->outside).deciding.verdict !=
          Verdict::kDeny) {
    Rewrite(matter, std::move(*input));
  } else {
    Conclude(matter);
  }
}

void Arbiter::Rewrite(const CasePtr& matter, Json input) {
  Result<policy::Call> call =
      matter->source ? matter->source->second.Rewrite(matter->source->first, std::move(input))
                     : Fail("only a tool call can be rewritten");
  if (!call) {
    matter->outside.push_back(SupervisorDenial(
        "rewrite", "an engine's rewrite cannot be applied: " + call.error().message));
    Conclude(matter);
    return;
  }
  matter->original = std::exchange(
      matter->event, policy::Examine(std::move(*call), parts_.policy.scope(), parts_.view));
  Consult(matter);
}

// A parked call comes here again with its answer, and is decided on the state as it is by then.
void Arbiter::Conclude(const CasePtr& matter) {
  std::optional<Ruling> ruling;
  const Status updated = parts_.ledger.Update([&](Memory& memory) -> Status {
    if (policy::IsCall(matter->event.kind) && !matter->prompted_by) {
      matter->prompted_by = matter->event.kind == Kind::kToolCall
                                ? memory.JoinCall(matter->event)
                                : memory.JoinPrompt(matter->event);
    }
    policy::Decision decision =
        parts_.policy.Decide(matter->event, memory.state(), matter->outside);
    if (decision.deciding.verdict == Verdict::kAsk && !matter->answer) {
      matter->answer = AnswerWithoutWaiting(*matter);
      if (!matter->answer) return Park(matter, decision.deciding);
    }
    ruling = CORDON_TRY(Record(*matter, std::move(decision), memory));
    return {};
  });
  if (!updated) {
    Release(matter, Failure(updated.error()));
  } else if (ruling) {
    Release(matter, *ruling);
  }
}

std::optional<journal::AskAnswer> Arbiter::AnswerWithoutWaiting(const Case& matter) const {
  if (matter.prompted_by && matter.prompted_by->granted) {
    return journal::AskAnswer{
        .outcome = AskOutcome::kAccepted,
        .note = fmt::format("consent was given in record {}", matter.prompted_by->seq)};
  }
  switch (parts_.ask.mode) {
    case profile::AskMode::kDeny:
      return journal::AskAnswer{.outcome = AskOutcome::kUnattended};
    case profile::AskMode::kAccept:
      return journal::AskAnswer{.outcome = matter.needs_person ? AskOutcome::kUnattended
                                                               : AskOutcome::kAccepted};
    case profile::AskMode::kWait:
      break;
  }
  return std::nullopt;
}

Status Arbiter::Park(const CasePtr& matter, const policy::Opinion& opinion) {
  const journal::Asked asked{.id = Asks::NewId(),
                             .event = matter->event,
                             .opinion = opinion,
                             .deadline = std::chrono::system_clock::now() + parts_.ask.timeout};
  CORDON_TRY(parts_.ledger.Append(journal::ToRecord(asked)));
  matter->ask_id = asked.id;
  parts_.asks.Park(asked, [this, matter](journal::AskAnswer answer) {
    matter->answer = std::move(answer);
    if (matter->done) Conclude(matter);
  });
  return {};
}

Result<Ruling> Arbiter::Record(const Case& matter, policy::Decision decision, Memory& memory) {
  const Verdict verdict = decision.deciding.verdict;
  journal::Decided decided{.event = matter.event,
                           .original = matter.original,
                           .decision = std::move(decision),
                           .allowed = verdict == Verdict::kAllow ||
                                      (verdict == Verdict::kAsk && Consents(matter.answer)),
                           .ask = matter.answer};
  // A person's refusal stands even if the state has since made the question moot.
  if (matter.answer && !Consents(matter.answer)) decided.allowed = false;
  const bool is_prompt = matter.event.kind == Kind::kPermissionPrompt;
  if (matter.prompted_by && is_prompt) decided.tool_call_seq = matter.prompted_by->seq;
  decided.keystroke = matter.keystroke;
  if (decided.keystroke && !decided.allowed) decided.keystroke->key.clear();
  decided.accepted_via = HowAccepted(decided, parts_.accepted_via);

  journal::Record record = journal::ToRecord(decided);
  if (matter.prompted_by && !is_prompt) record.fields["prompt_seq"] = matter.prompted_by->seq;
  const journal::Seq seq = CORDON_TRY(parts_.ledger.Append(record));
  policy::Apply(memory.state(), decided.decision.changes, decided.allowed);
  if (decided.allowed && matter.event.kind == Kind::kToolCall) {
    // A consent that came with its prompt is used up.
    memory.Remember(matter.event, seq, Consents(matter.answer) && !matter.prompted_by);
  } else if (decided.allowed && is_prompt && !matter.prompted_by) {
    memory.RememberPrompt(matter.event, seq, Consents(matter.answer));
  }
  Ruling ruling{.allowed = decided.allowed,
                .opinion = std::move(decided.decision.deciding),
                .ask = matter.answer,
                .seq = seq};
  if (matter.original) ruling.rewritten_input = matter.event.input;
  return ruling;
}

void Arbiter::Release(const CasePtr& matter, const Result<Ruling>& ruling) {
  undecided_.remove(matter);
  parts_.ledger.WhenDurable(
      [ruling, done = std::exchange(matter->done, nullptr)](const Status& synced) {
        if (ruling && synced) {
          done(*ruling);
          return;
        }
        const Error& error = ruling ? synced.error() : ruling.error();
        done({.opinion = SupervisorDenial("journal", "it cannot be recorded: " + error.message)});
      });
  if (ruling && !ruling->allowed) StopIfDemanded(ruling->opinion, ruling->seq);
}

void Arbiter::Abandon(const CasePtr& matter, std::string reason) {
  if (!matter->done) return;
  if (parts_.asks.Answer({.outcome = AskOutcome::kDisconnected, .id = matter->ask_id})) return;
  matter->outside.push_back(SupervisorDenial("no-verdict", std::move(reason)));
  Conclude(matter);
}

void Arbiter::Close(std::string reason) {
  if (closed_) return;
  closed_ = std::move(reason);
  for (const CasePtr& matter : std::exchange(undecided_, {})) Abandon(matter, *closed_);
}

void Arbiter::NoteRefusal(policy::Call call) {
  journal::Decided decided{
      .event = policy::Examine(std::move(call), parts_.policy.scope(), parts_.view),
      .decision = {.deciding = {.layer = policy::Layer::kHarness,
                                .reason = "the harness's own permission system refused it"}}};
  const Status updated = parts_.ledger.Update([&](Memory& memory) -> Status {
    if (const auto open = memory.JoinPrompt(decided.event)) decided.tool_call_seq = open->seq;
    CORDON_TRY(parts_.ledger.Append(journal::ToRecord(decided)));
    return {};
  });
  if (!updated) StopUnrecorded(updated.error());
}

void Arbiter::Observe(policy::ToolResult result) {
  journal::Observed observed{.result = std::move(result)};
  journal::Seq seq = 0;
  const Status updated = parts_.ledger.Update([&](Memory& memory) -> Status {
    observed.decision_seq = memory.JoinResult(observed.result);
    observed.decision = parts_.policy.Observe(observed.result, memory.state());
    seq = CORDON_TRY(parts_.ledger.Append(journal::ToRecord(observed)));
    policy::Apply(memory.state(), observed.decision.changes, /*allowed=*/true);
    return {};
  });
  updated ? StopIfDemanded(observed.decision.deciding, seq) : StopUnrecorded(updated.error());
}

// There is no verdict to hold back, and later ones would rest on a state that has missed something.
void Arbiter::StopUnrecorded(const Error& error) const {
  parts_.stop(journal::ControlFailed("journal", error.message));
}

void Arbiter::StopIfDemanded(const policy::Opinion& opinion, journal::Seq seq) const {
  const auto code = FromName<journal::CauseCode>(Name(opinion.stop));
  if (!code) return;
  const bool by_rule = opinion.stop == policy::Stop::kPolicy;
  parts_.stop({.code = *code,
               .control = std::string(by_rule ? "policy" : Name(*code)),
               .seq = seq,
               .detail = opinion.reason});
}

policy::State Arbiter::CurrentState() {
  policy::State state = Json::object();
  // If the ledger fails, so will the recording of this event, which denies it.
  std::ignore = parts_.ledger.Update([&](Memory& memory) -> Status {
    state = memory.state();
    return {};
  });
  return state;
}

}  // namespace cordon::supervisor
