// OpenAI Responses: https://developers.openai.com/api/reference/resources/responses
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "gateway/formats/openai.h"
#include "gateway/json_text.h"

namespace cordon::net {
namespace responses {
namespace {

void VetTools(Draft& draft, Node& holder, std::string_view where);

std::string ProviderToolName(Draft& draft, Node& tool, std::string_view where) {
  const std::string_view type = TextAt(tool, {"type"});
  if (type == "namespace") {
    VetTools(draft, tool, where);  // which can move the text that `type` refers to
    return "";
  }
  if (type == "tool_search" && TextAt(tool, {"execution"}) != "client") {
    draft.needs.provider_tools = true;
  }
  if (type == "shell" && IsOneOf(TextAt(tool, {"environment", "type"}), {"", "local"})) return "";
  if (type.starts_with("web_search")) return "web_search";
  const bool local = IsOneOf(type, {"", "function", "custom", "tool_search", "computer",
                                    "computer_use_preview", "local_shell", "apply_patch"});
  return local ? "" : std::string(type);
}

void VetTools(Draft& draft, Node& holder, std::string_view where) {
  if (Node* tools = Find(holder, {"tools"})) {
    draft.FilterTools(*tools, where,
                      [&](Node& tool) { return ProviderToolName(draft, tool, where); });
  }
}

bool VetItem(Draft& draft, Node& item) {
  openai::VetMedia(draft, item);
  const std::string_view type = TextAt(item, {"type"});
  if (type == "compaction") draft.needs.pruned = true;
  // The type of a reference is optional.
  const bool bare_id = type.empty() && At(item, {"role"}).is_null() && !At(item, {"id"}).is_null();
  if (type == "item_reference" || bare_id) draft.RequireTool(kStoredData);
  VetTools(draft, item, "/input");
  return true;
}

void Vet(Draft& draft) {
  Needs& needs = draft.needs;
  needs.output_limit = draft.Count({"max_output_tokens"});
  needs.continues = TextAt(draft.body, {"previous_response_id"});
  needs.pruned = TextAt(draft.body, {"truncation"}) == "auto";
  if (!ItemsAt(draft.body, {"context_management"}).empty()) needs.passes = 2;
  draft.PinModel("models");
  draft.RequireToolIfSet({"conversation"}, kStoredData);
  draft.RequireToolIfSet({"prompt"}, kStoredData);
  draft.RequireToolIfSet({"plugins"}, "web_search");
  // Naming a hosted tool here is another way to ask for it.
  if (TextAt(draft.body, {"tool_choice", "type"}).starts_with("web_search")) {
    draft.RequireTool("web_search");
  }
  VetTools(draft, draft.body, "/tools");
  openai::VetRates(draft);
  draft.Survey("input", [&](Node& item) { return VetItem(draft, item); });
}

void LimitOutput(Draft& draft, std::uint64_t tokens) {
  draft.Set({"max_output_tokens"}, tokens, "spend_cap");
}

// The format has no mark of failure, but Codex starts the output of a tool that ran like this.
bool HasHeaderOfRun(const Node& output) {
  const auto parts = ItemsAt(output);
  const std::string_view text = parts.empty() ? TextAt(output) : TextAt(parts.front(), {"text"});
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"Chunk ID:", "Wall time:", "Exit code:", "Success."},
      [text](std::string_view header) { return text.starts_with(header); });
}

std::vector<RanTool> RanTools(const Node& request) {
  std::set<std::string_view> never_hooked;
  std::vector<RanTool> ran;
  for (const Node& item : ItemsAt(request, {"input"})) {
    const std::string_view id = TextAt(item, {"call_id"});
    if (IsOneOf(TextAt(item, {"name"}), {"exec", "wait", "write_stdin"})) never_hooked.insert(id);
    if (HasHeaderOfRun(At(item, {"output"})) && !never_hooked.contains(id)) {
      ran.push_back({id, true});
    }
  }
  return ran;
}

void Absorb(const Node& event, Reply& reply) {
  const std::string_view type = TextAt(event, {"type"});
  if (type == "response.output_item.done" && reply.HasRoomFor(event)) {
    EnsureList(reply.document, {"output"}).push_back(At(event, {"item"}));
  } else if (IsOneOf(type, {"response.completed", "response.incomplete", "response.failed"})) {
    // Some servers leave out of the last event the items that they have already sent.
    Node streamed = std::move(Ensure(reply.document, {"output"}));
    reply.document = At(event, {"response"});
    if (ItemsAt(reply.document, {"output"}).empty()) {
      Ensure(reply.document, {"output"}) = std::move(streamed);
    }
    reply.finished = true;
    if (type != "response.failed") return;
    reply.error = Serialize(At(reply.document, {"error"}));
    // A rate limit or an overlong prompt is reported this way too, before the model has started.
    const bool started = At(reply.document, {"output"}).is_array();
    if (!started && At(reply.document, {"usage"}).is_null()) reply.document = nullptr;
  } else if (type == "error") {
    reply.error = Serialize(event);
  } else if (type.ends_with(".delta") || type.ends_with(".added")) {
    // The text comes again in the finished item. This notes that the model has started.
    EnsureList(reply.document, {"output"});
  }
}

Digest DigestReply(const Node& reply) {
  const std::string_view incomplete = TextAt(reply, {"incomplete_details", "reason"});
  Digest digest{
      .id = std::string(TextAt(reply, {"id"})),
      .model = std::string(TextAt(reply, {"model"})),
      .stop_reason = std::string(incomplete.empty() ? TextAt(reply, {"status"}) : incomplete),
      .hit_output_limit = incomplete == "max_output_tokens",
      .usage = openai::ReadUsage(At(reply, {"usage"}), "input_tokens", "output_tokens")};
  for (const Node& item : ItemsAt(reply, {"output"})) {
    const std::string_view type = TextAt(item, {"type"});
    const std::string_view id = TextAt(item, {"call_id"});
    if (type == "web_search_call" && digest.usage) ++digest.usage->searches;
    if (type.ends_with("_call") && !id.empty()) digest.call_ids.emplace_back(id);
  }
  // A request in the background has only been queued.
  if (IsOneOf(digest.stop_reason, {"queued", "in_progress"})) digest.usage.reset();
  return digest;
}

std::string ErrorEvent(std::string_view message) {
  const Node error = {{"code", "server_error"}, {"message", message}};
  const Node response = {{"object", "response"}, {"status", "failed"}, {"error", error}};
  return fmt::format("event: response.failed\ndata: {}\n\n",
                     Serialize({{"type", "response.failed"}, {"response", response}}));
}

}  // namespace
}  // namespace responses

const Format kResponsesFormat{.name = "responses",
                              .conversation = "input",
                              .vet = responses::Vet,
                              .limit_output = responses::LimitOutput,
                              .ran_tools = responses::RanTools,
                              .absorb = responses::Absorb,
                              .digest = responses::DigestReply,
                              .error = openai::MakeError,
                              .error_event = responses::ErrorEvent};

}  // namespace cordon::net
