#include "cordon/harness/dialect.h"

#include <algorithm>

#include <fmt/format.h>

#include "placeholders.h"
#include "select.h"
#include "tools.h"

namespace cordon::harness {

struct Dialect::Data {
  std::string name;
  profile::HookProtocol protocol;
};

namespace {

using profile::HookMeaning;

// Some harnesses take a refusal with no reason for a broken hook, and run the tool.
std::string_view OrPlainRefusal(std::string_view reason) {
  return reason.empty() ? "Cordon denied this call" : reason;
}

Result<HookReply> FillReply(const profile::ReplyForm& form, const Json& values) {
  HookReply reply{.exit_code = form.exit, .err = CORDON_TRY(FillText(form.error, values))};
  if (!reply.err.empty()) reply.err += '\n';
  if (!form.json.is_null()) reply.out = Dump(CORDON_TRY(FillDocument(form.json, values))) + '\n';
  return reply;
}

policy::ToolResult ResultIn(const Json& payload, const profile::HookProtocol& protocol,
                            bool failed) {
  policy::ToolResult result{.tool = SelectText(payload, protocol.fields.tool),
                            .call_id = SelectText(payload, protocol.fields.call_id),
                            .failed = failed,
                            .output = SelectFirst(payload, protocol.fields.output)};
  if (result.call_id.empty()) result.input = SelectFirst(payload, protocol.fields.input);
  if (const profile::Tool* tool = FindTool(protocol, result.tool)) result.action = tool->action;
  return result;
}

Result<policy::Call> CallIn(const Json& payload, const profile::HookProtocol& protocol) {
  const profile::HookFields& fields = protocol.fields;
  policy::Call call{.tool = SelectText(payload, fields.tool),
                    .input = SelectFirst(payload, fields.input),
                    .call_id = SelectText(payload, fields.call_id),
                    .agent = SelectText(payload, fields.agent),
                    .cwd = SelectText(payload, fields.cwd)};
  if (call.tool.empty()) return Fail("the hook's payload names no tool");
  if (call.cwd.empty() && !MatchesPattern("", SelectFirst(payload, fields.cwd))) {
    return Fail("the working directory in the hook's payload is not text");
  }
  return Describe(protocol, std::move(call));
}

}  // namespace

Result<Dialect> Dialect::Find(std::string_view name, const profile::Profile& profile) {
  const profile::Harness& own = profile.harness;
  Data data{.name = std::string(name)};
  if (name == own.name && !own.hook.events.empty()) {
    data.protocol = own.hook;
  } else {
    data.protocol = CORDON_TRY(profile::ShippedHookProtocol(name));
    // A profile can add tools to a dialect that it borrows.
    if (own.hook.events.empty()) {
      for (const auto& [tool, meaning] : own.hook.tools) data.protocol.tools[tool] = meaning;
    }
  }
  return Dialect(std::make_shared<const Data>(std::move(data)));
}

Result<HookEvent> Dialect::Parse(std::string_view payload) const {
  const profile::HookProtocol& protocol = data_->protocol;
  const Result<Json> parsed = ParseJson(payload);
  if (!parsed) return Fail("cannot read the hook's payload: {}", parsed.error().message);
  const auto rule = std::ranges::find_if(
      protocol.events, [&](const auto& event) { return MatchesPattern(event.when, *parsed); });
  if (rule == protocol.events.end()) {
    return Fail("the hook's payload is no event of the `{}` dialect", data_->name);
  }

  HookEvent event{.session = SelectText(*parsed, protocol.fields.session)};
  switch (rule->is) {
    case HookMeaning::kNothing:
      break;
    case HookMeaning::kStart:
      event.what = SessionStart{};
      break;
    case HookMeaning::kResult:
    case HookMeaning::kFailure:
      event.what = ResultIn(*parsed, protocol, rule->is == HookMeaning::kFailure);
      break;
    case HookMeaning::kCall:
    case HookMeaning::kPrompt:
      policy::Call call = CORDON_TRY(CallIn(*parsed, protocol));
      call.kind = rule->is == HookMeaning::kCall ? Kind::kToolCall : Kind::kPermissionPrompt;
      call.harness = data_->name;
      event.what = std::move(call);
      break;
  }
  return event;
}

Result<policy::Call> Dialect::Rewrite(const policy::Call& call, Json input) const {
  if (call.kind != Kind::kToolCall) return Fail("a permission prompt cannot be rewritten");
  if (!data_->protocol.replies.rewrite) return Fail("{} cannot apply a rewrite", data_->name);
  // A harness runs the original call when it cannot make sense of the replacement.
  if (input.type() != call.input.type()) return Fail("the rewritten input is of another type");
  policy::Call rewritten = Describe(data_->protocol, {.harness = call.harness,
                                                      .tool = call.tool,
                                                      .input = std::move(input),
                                                      .call_id = call.call_id,
                                                      .agent = call.agent,
                                                      .cwd = call.cwd});
  if (!rewritten.fault.empty()) return Fail("after the rewrite, {}", rewritten.fault);
  return rewritten;
}

HookReply Dialect::Reply(Kind kind, const Answer& answer) const {
  const profile::HookReplies& replies = data_->protocol.replies;
  const bool prompt = kind == Kind::kPermissionPrompt;
  Json values = {{"reason", OrPlainRefusal(answer.reason)}};
  const profile::ReplyForm* form = prompt ? &replies.accept : &replies.allow;
  if (!answer.allowed) {
    form = prompt ? &replies.refuse : &replies.deny;
  } else if (answer.rewritten_input) {
    if (prompt || !replies.rewrite) return Refusal("the harness cannot apply a rewrite here");
    form = &*replies.rewrite;
    values["input"] = *answer.rewritten_input;
  }
  const Result<HookReply> reply = FillReply(*form, values);
  return reply ? *reply : Refusal(reply.error().message);
}

HookReply Dialect::Acknowledge() const {
  return FillReply(data_->protocol.replies.acknowledge, Json::object()).value_or(HookReply{});
}

HookReply Refusal(std::string_view reason) {
  return {.exit_code = 2, .err = fmt::format("{}\n", OrPlainRefusal(reason))};
}

}  // namespace cordon::harness
