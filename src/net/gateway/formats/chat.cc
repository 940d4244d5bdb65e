// OpenAI Chat Completions, which many other servers speak too:
// https://developers.openai.com/api/reference/resources/chat
#include <algorithm>

#include <fmt/format.h>

#include "cordon/base/text.h"
#include "gateway/formats/openai.h"
#include "gateway/json_text.h"

namespace cordon::net {
namespace chat {
namespace {

void VetProviderTools(Draft& draft) {
  // OpenAI's field, and those of OpenRouter, Alibaba and xAI.
  for (const char* field :
       {"web_search_options", "plugins", "enable_search", "search_parameters"}) {
    draft.RequireToolIfSet({field}, "web_search");
  }
  if (Node* tools = Find(draft.body, {"tools"})) {
    draft.FilterTools(*tools, "/tools", [](const Node& tool) {
      const std::string_view type = TextAt(tool, {"type"});
      return IsOneOf(type, {"", "function", "custom"}) ? "" : std::string(type);
    });
  }
}

void Vet(Draft& draft) {
  Needs& needs = draft.needs;
  needs.output_limit =
      std::max(draft.Count({"max_completion_tokens"}), draft.Count({"max_tokens"}));
  needs.choices = draft.Count({"n"}).value_or(1);
  draft.PinModel("models");
  VetProviderTools(draft);
  openai::VetRates(draft);
  if (draft.stream && At(draft.body, {"stream_options", "include_usage"}) != true) {
    draft.Set({"stream_options", "include_usage"}, true, "usage");
    draft.usage_unasked = true;
  }
  draft.Survey("messages", [&](const Node& part) {
    openai::VetMedia(draft, part);
    return true;
  });
}

void LimitOutput(Draft& draft, std::uint64_t tokens) {
  // Reasoning models refuse the older field, and some servers know no other.
  const bool older = Find(draft.body, {"max_tokens"}) != nullptr;
  if (!older && Find(draft.body, {"max_completion_tokens"}) == nullptr) {
    draft.Set({"max_completion_tokens"}, tokens, "spend_cap");
  }
  for (const char* field : {"max_completion_tokens", "max_tokens"}) {
    if (CountAt(draft.body, {field}) > tokens) draft.Set({field}, tokens, "spend_cap");
  }
}

// A harness turns down a malformed call before any hook, and only its wording shows that.
bool ReadsAsFailure(const Node& content) {
  const auto parts = ItemsAt(content);
  const std::string_view text = parts.empty() ? TextAt(content) : TextAt(parts.front(), {"text"});
  // Qwen Code's report of a command that ran, which always has a line for its error.
  if (text.starts_with("Command: ")) return false;
  const std::string start = AsciiLower(text.substr(0, 300));
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{
          "error",   "invalid",   "fail",    "not ",    "no result", "unknown",   "must",
          "requir",  "denied",    "reject",  "abort",   "cancel",    "interrupt", "skip",
          "unavail", "blocked",   "ignored", "missing", "exceed",    "disabled",  "unable",
          "outside", "parameter", "provide", "omit ",   "already"},
      [&start](std::string_view word) { return start.find(word) != std::string::npos; });
}

std::vector<RanTool> RanTools(const Node& request) {
  std::vector<RanTool> ran;
  for (const Node& message : ItemsAt(request, {"messages"})) {
    if (TextAt(message, {"role"}) == "tool" && !ReadsAsFailure(At(message, {"content"}))) {
      ran.push_back({TextAt(message, {"tool_call_id"}), false});
    }
  }
  return ran;
}

void AbsorbCall(const Node& delta, Node& message, Reply& reply) {
  auto& calls = EnsureList(message, {"tool_calls"});
  const bool indexed = At(delta, {"index"}).is_number();
  Node* call = reply.Slot(calls, indexed ? CountAt(delta, {"index"}) : calls.size());
  if (call == nullptr) return;
  for (const char* field : {"id", "type"}) {
    const std::string_view value = TextAt(delta, {field});
    if (TextAt(*call, {field}).empty()) reply.Append(Ensure(*call, {field}), value);
  }
  for (const char* kind : {"function", "custom"}) {
    for (const char* field : {"name", "arguments", "input"}) {
      const std::string_view more = TextAt(delta, {kind, field});
      if (!more.empty()) reply.Append(Ensure(*call, {kind, field}), more);
    }
  }
}

void AbsorbChoice(const Node& chunk, Reply& reply) {
  Node* choice = reply.Slot(EnsureList(reply.document, {"choices"}), CountAt(chunk, {"index"}));
  if (choice == nullptr) return;
  if (const std::string_view reason = TextAt(chunk, {"finish_reason"}); !reason.empty()) {
    Ensure(*choice, {"finish_reason"}) = Abbreviate(reason, 64);
  }
  Node& message = Ensure(*choice, {"message"});
  Ensure(message, {"role"}) = "assistant";
  for (const char* field : {"content", "refusal", "reasoning", "reasoning_content"}) {
    const std::string_view more = TextAt(chunk, {"delta", field});
    if (!more.empty()) reply.Append(Ensure(message, {field}), more);
  }
  for (const Node& call : ItemsAt(chunk, {"delta", "tool_calls"})) AbsorbCall(call, message, reply);
}

void Absorb(const Node& event, Reply& reply) {
  if (!At(event, {"error"}).is_null()) {
    reply.error = Serialize(At(event, {"error"}));
    return;
  }
  for (const char* field : {"id", "model", "usage"}) {
    if (!At(event, {field}).is_null()) Ensure(reply.document, {field}) = At(event, {field});
  }
  for (const Node& choice : ItemsAt(event, {"choices"})) AbsorbChoice(choice, reply);
}

Digest DigestReply(const Node& reply) {
  Digest digest{
      .id = std::string(TextAt(reply, {"id"})),
      .model = std::string(TextAt(reply, {"model"})),
      .usage = openai::ReadUsage(At(reply, {"usage"}), "prompt_tokens", "completion_tokens")};
  for (const Node& choice : ItemsAt(reply, {"choices"})) {
    digest.stop_reason = TextAt(choice, {"finish_reason"});
    digest.hit_output_limit |= digest.stop_reason == "length";
    for (const Node& call : ItemsAt(choice, {"message", "tool_calls"})) {
      digest.call_ids.emplace_back(TextAt(call, {"id"}));
    }
  }
  return digest;
}

std::string ErrorEvent(std::string_view message) {
  return fmt::format("data: {}\n\n",
                     Serialize(openai::MakeError(Trouble::kUpstreamFailed, message).body));
}

}  // namespace
}  // namespace chat

const Format kChatFormat{.name = "chat",
                         .conversation = "messages",
                         .vet = chat::Vet,
                         .limit_output = chat::LimitOutput,
                         .ran_tools = chat::RanTools,
                         .absorb = chat::Absorb,
                         .digest = chat::DigestReply,
                         .error = openai::MakeError,
                         .error_event = chat::ErrorEvent};

}  // namespace cordon::net
