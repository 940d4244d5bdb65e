// Anthropic Messages: https://platform.claude.com/docs/en/api/messages
#include <algorithm>

#include <fmt/format.h>

#include "gateway/format.h"
#include "gateway/json_text.h"

namespace cordon::net {
namespace anthropic {
namespace {

// An image is scaled down until it takes fewer than 5,000 tokens.
constexpr std::int64_t kImageTokens = 5'000;
// A thinking budget must be at least this, and less than max_tokens.
constexpr std::uint64_t kLeastThinking = 1024;

// A type is a name and a date, as in "web_search_20250305".
std::string ProviderToolName(const Node& tool) {
  std::string_view type = TextAt(tool, {"type"});
  const auto date = type.find_last_not_of("0123456789");
  if (date != std::string_view::npos && type[date] == '_') type = type.substr(0, date);
  if (type == "mcp_toolset") return "mcp";
  const bool local =
      IsOneOf(type, {"", "custom", "bash", "text_editor", "memory", "computer", "computer_toolset",
                     "browser_toolset", "wait", "tool_search_tool_regex", "tool_search_tool_bm25"});
  return local ? "" : std::string(type);
}

void VetCaching(Draft& draft, const Node& holder) {
  if (TextAt(holder, {"cache_control", "ttl"}) == "1h") draft.needs.premiums.long_cache = true;
}

bool VetBlock(Draft& draft, const Node& block) {
  VetCaching(draft, block);
  const std::string_view type = TextAt(block, {"type"});
  const std::string_view source = TextAt(block, {"source", "type"});
  if (source == "url") draft.RequireTool(kUrlSources);
  if (source == "file" || type == "container_upload") draft.RequireTool(kStoredData);
  if (source == "base64" && type == "image") {
    draft.AddImage(TextAt(block, {"source", "data"}), kImageTokens);
  } else if (source == "base64") {
    draft.AddUnbounded();
  }
  if (type == "compaction") draft.needs.pruned = true;
  if (type == "tool_definition") {
    const std::string name = ProviderToolName(At(block, {"definition"}));
    if (!name.empty()) draft.RequireTool(name);
  }
  return true;
}

void VetContext(Draft& draft) {
  const Node& body = draft.body;
  Needs& needs = draft.needs;
  needs.continues = TextAt(body, {"thread", "previous_message_id"});
  if (!At(body, {"compaction"}).is_null()) needs.passes = 2;
  for (const Node& edit : ItemsAt(body, {"context_management", "edits"})) {
    if (TextAt(edit, {"type"}).starts_with("compact")) needs.passes = 2;
    if (TextAt(edit, {"keep"}) != "all") needs.pruned = true;
  }
}

void VetRates(Draft& draft) {
  const Node& body = draft.body;
  Needs& needs = draft.needs;
  const std::string_view speed = TextAt(body, {"speed"});
  needs.premiums.fast = speed == "fast";
  if (!IsOneOf(speed, {"", "standard", "fast"})) needs.unpriced = "speed";
  needs.premiums.regional = !IsOneOf(TextAt(body, {"inference_geo"}), {"", "global"});
  VetCaching(draft, body);
  for (const Node& block : ItemsAt(body, {"system"})) VetCaching(draft, block);
}

void Vet(Draft& draft) {
  draft.needs.output_limit = draft.Count({"max_tokens"});
  if (draft.Count({"thinking", "budget_tokens"})) draft.needs.least_output = kLeastThinking + 1;
  draft.PinModel("fallbacks");
  draft.RequireToolIfSet({"mcp_servers"}, "mcp");
  draft.RequireToolIfSet({"container"}, "code_execution");
  if (Node* tools = Find(draft.body, {"tools"})) {
    draft.FilterTools(*tools, "/tools", [&](const Node& tool) {
      VetCaching(draft, tool);
      if (TextAt(tool, {"type"}).starts_with("tool_search")) draft.needs.provider_tools = true;
      return ProviderToolName(tool);
    });
  }
  VetContext(draft);
  VetRates(draft);
  draft.Survey("messages", [&](const Node& block) { return VetBlock(draft, block); });
}

void LimitOutput(Draft& draft, std::uint64_t tokens) {
  draft.Set({"max_tokens"}, tokens, "spend_cap");
  if (CountAt(draft.body, {"thinking", "budget_tokens"}) >= tokens) {
    draft.Set({"thinking", "budget_tokens"}, std::max(kLeastThinking, tokens / 2), "spend_cap");
  }
}

std::vector<RanTool> RanTools(const Node& request) {
  std::vector<RanTool> ran;
  for (const Node& message : ItemsAt(request, {"messages"})) {
    for (const Node& block : ItemsAt(message, {"content"})) {
      if (TextAt(block, {"type"}) == "tool_result" && At(block, {"is_error"}) != true) {
        ran.push_back({TextAt(block, {"tool_use_id"}), true});
      }
    }
  }
  return ran;
}

void AbsorbBlockEvent(std::string_view type, const Node& event, Reply& reply) {
  Node* block = reply.Slot(EnsureList(reply.document, {"content"}), CountAt(event, {"index"}));
  if (block == nullptr) return;
  if (type == "content_block_start" && reply.HasRoomFor(event)) {
    *block = At(event, {"content_block"});
  } else if (type == "content_block_delta") {
    for (const char* field : {"text", "thinking", "signature", "partial_json", "content"}) {
      const std::string_view more = TextAt(event, {"delta", field});
      if (!more.empty()) reply.Append(Ensure(*block, {field}), more);
    }
    const Node& citation = At(event, {"delta", "citation"});
    if (citation.is_object() && reply.HasRoomFor(citation)) {
      EnsureList(*block, {"citations"}).push_back(citation);
    }
  } else if (auto input = ParseNode(TextAt(*block, {"partial_json"}))) {
    Ensure(*block, {"input"}) = *std::move(input);
    block->as_object().erase("partial_json");
  }
}

void Absorb(const Node& event, Reply& reply) {
  const std::string_view type = TextAt(event, {"type"});
  if (type == "message_start") {
    reply.document = At(event, {"message"});
    // This first count must not pass for the last.
    Ensure(reply.document, {"usage", "output_tokens"}) = nullptr;
  } else if (type.starts_with("content_block_")) {
    AbsorbBlockEvent(type, event, reply);
  } else if (type == "message_delta" && reply.HasRoomFor(event)) {
    Overlay(reply.document, At(event, {"delta"}));
    Overlay(Ensure(reply.document, {"usage"}), At(event, {"usage"}));
  } else if (type == "message_stop") {
    reply.finished = true;
  } else if (type == "error") {
    reply.error = Serialize(At(event, {"error"}));
  }
}

void AddUsage(const Node& counts, Usage& usage) {
  usage.input += CountAt(counts, {"input_tokens"});
  usage.output += CountAt(counts, {"output_tokens"});
  usage.cache_read += CountAt(counts, {"cache_read_input_tokens"});
  usage.cache_write += CountAt(counts, {"cache_creation_input_tokens"});
  usage.long_cache_write += CountAt(counts, {"cache_creation", "ephemeral_1h_input_tokens"});
  usage.reasoning += CountAt(counts, {"output_tokens_details", "thinking_tokens"});
  usage.searches += CountAt(counts, {"server_tool_use", "web_search_requests"});
}

Digest DigestReply(const Node& reply) {
  Digest digest{.id = std::string(TextAt(reply, {"id"})),
                .model = std::string(TextAt(reply, {"model"})),
                .stop_reason = std::string(TextAt(reply, {"stop_reason"}))};
  digest.hit_output_limit = digest.stop_reason == "max_tokens";
  for (const Node& block : ItemsAt(reply, {"content"})) {
    if (TextAt(block, {"type"}) == "tool_use") digest.call_ids.emplace_back(TextAt(block, {"id"}));
  }
  if (!At(reply, {"usage", "output_tokens"}).is_number()) return digest;
  AddUsage(At(reply, {"usage"}), digest.usage.emplace());
  // The totals leave these out.
  for (const Node& pass : ItemsAt(reply, {"usage", "iterations"})) {
    if (IsOneOf(TextAt(pass, {"type"}), {"compaction", "advisor_message"})) {
      AddUsage(pass, *digest.usage);
    }
  }
  return digest;
}

std::pair<int, std::string_view> StatusOf(Trouble trouble) {
  switch (trouble) {
    case Trouble::kInvalid:
      return {400, "invalid_request_error"};
    case Trouble::kOutOfBudget:
      return {402, "billing_error"};
    case Trouble::kForbidden:
      return {403, "permission_error"};
    case Trouble::kNoRoute:
      return {404, "not_found_error"};
    case Trouble::kTooLarge:
      return {413, "request_too_large"};
    case Trouble::kUpstreamSilent:
      return {504, "timeout_error"};
    case Trouble::kBusy:
      return {529, "overloaded_error"};
    case Trouble::kUpstreamFailed:
      break;
  }
  return {502, "api_error"};
}

ErrorReply MakeError(Trouble trouble, std::string_view message) {
  const auto [status, type] = StatusOf(trouble);
  return {status, {{"type", "error"}, {"error", {{"type", type}, {"message", message}}}}};
}

std::string ErrorEvent(std::string_view message) {
  return fmt::format("event: error\ndata: {}\n\n",
                     Serialize(MakeError(Trouble::kUpstreamFailed, message).body));
}

}  // namespace
}  // namespace anthropic

const Format kAnthropicFormat{.name = "anthropic",
                              .conversation = "messages",
                              .vet = anthropic::Vet,
                              .limit_output = anthropic::LimitOutput,
                              .ran_tools = anthropic::RanTools,
                              .absorb = anthropic::Absorb,
                              .digest = anthropic::DigestReply,
                              .error = anthropic::MakeError,
                              .error_event = anthropic::ErrorEvent};

}  // namespace cordon::net
