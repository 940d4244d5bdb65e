#include "hook_desk.h"

#include <utility>

#include "cordon/base/text.h"
#include "cordon/base/units.h"

namespace cordon::supervisor {
namespace {

constexpr std::size_t kJunkExcerpt = 512;

std::string_view WhyNoConsent(journal::AskOutcome outcome) {
  switch (outcome) {
    case journal::AskOutcome::kUnattended:
      return " This needs a person's approval, and nobody is watching this run.";
    case journal::AskOutcome::kRejected:
      return " A person rejected it.";
    case journal::AskOutcome::kTimeout:
      return " This needs a person's approval, and none came in time.";
    default:
      return "";
  }
}

void AddSentence(std::string& text, const std::string& words) {
  text += words;
  if (!text.ends_with('.')) text += '.';
}

// What the model is told.
std::string DenialText(const Ruling& ruling) {
  const policy::Opinion& opinion = ruling.opinion;
  std::string text = "Cordon denied this call";
  if (!opinion.rule.empty()) text += fmt::format(" ({})", opinion.rule);
  AddSentence(text, opinion.reason.empty() ? "" : ": " + opinion.reason);
  if (ruling.ask) {
    text += WhyNoConsent(ruling.ask->outcome);
    if (!ruling.ask->note.empty()) AddSentence(text, " Their note: " + ruling.ask->note);
  }
  if (!opinion.remedy.empty()) text += " The operator's profile can permit it: " + opinion.remedy;
  return Printable(text, Newlines::kKeep);
}

}  // namespace

Result<harness::Dialect> HookDesk::DialectNamed(std::string_view name) {
  if (const auto known = dialects_.find(name); known != dialects_.end()) return known->second;
  return dialects_.emplace(name, CORDON_TRY(harness::Dialect::Find(name, profile_))).first->second;
}

Result<harness::HookEvent> HookDesk::Read(const HookRequest& request) {
  const harness::Dialect dialect = CORDON_TRY(DialectNamed(request.dialect));
  if (!request.payload) return Fail("it is larger than {}", FormatSize(kMaxHookPayload));
  if (request.payload->empty()) return Fail("it is empty");
  return dialect.Parse(*request.payload);
}

Arbiter::Withdraw HookDesk::Serve(const HookRequest& request, Result<harness::HookEvent> event,
                                  const Reply& reply) {
  if (!event) {
    Refuse(request, event.error(), reply);
    return nullptr;
  }
  const harness::Dialect dialect = *DialectNamed(request.dialect);
  if (listener_.heard) listener_.heard(*event, *request.payload);
  if (auto* call = std::get_if<policy::Call>(&event->what)) {
    return ServeCall(std::move(*call), dialect, reply);
  }
  if (auto* result = std::get_if<policy::ToolResult>(&event->what)) {
    arbiter_.Observe(std::move(*result));
  } else if (std::holds_alternative<harness::SessionStart>(event->what) &&
             listener_.session_started) {
    listener_.session_started();
  }
  reply(dialect.Acknowledge());
  return nullptr;
}

Arbiter::Withdraw HookDesk::ServeCall(policy::Call call, const harness::Dialect& dialect,
                                      const Reply& reply) {
  const Kind kind = call.kind;
  if (kind == Kind::kPermissionPrompt && prompts_ != Prompts::kAnswered) {
    if (prompts_ == Prompts::kRefusals) arbiter_.NoteRefusal(std::move(call));
    reply(dialect.Acknowledge());
    return nullptr;
  }
  const auto kept = listener_.call_allowed ? std::optional(call) : std::nullopt;
  auto done = [this, dialect, kind, id = call.call_id, kept, reply](const Ruling& ruling) {
    if (listener_.call_decided) listener_.call_decided(id, ruling.allowed);
    if (!ruling.allowed) {
      reply(dialect.Reply(kind, {.reason = DenialText(ruling)}));
      return;
    }
    if (kept) {
      const std::optional<Json>& input = ruling.rewritten_input;
      listener_.call_allowed(input ? dialect.Rewrite(*kept, *input).value_or(*kept) : *kept);
    }
    reply(dialect.Reply(kind, {.allowed = true, .rewritten_input = ruling.rewritten_input}));
  };
  return arbiter_.Decide(std::move(call), dialect, std::move(done));
}

void HookDesk::Refuse(const HookRequest& request, const Error& error, const Reply& reply) {
  const std::string why = "the hook call cannot be read: " + error.message;
  arbiter_.Decide({.harness = std::string(request.dialect),
                   .input = {{"excerpt", Abbreviate(request.payload.value_or(""), kJunkExcerpt)}},
                   .fault = why},
                  {.layer = policy::Layer::kSupervisor, .reason = why, .failure = "unintelligible"},
                  [reply](const Ruling& ruling) { reply(harness::Refusal(DenialText(ruling))); });
  if (listener_.call_unintelligible) listener_.call_unintelligible();
}

}  // namespace cordon::supervisor
