// Gemini generateContent: https://ai.google.dev/api/generate-content
#include <algorithm>

#include <fmt/format.h>

#include "gateway/format.h"
#include "gateway/json_text.h"

namespace cordon::net {
namespace gemini {
namespace {

constexpr std::int64_t kImageTokens = 5'000;
// The highest of the models' least thinking budgets.
constexpr std::uint64_t kLeastThinking = 512;

std::string CamelCase(std::string_view name) {
  std::string camel;
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool joins = name[i] == '_' && i + 1 < name.size() && name[i + 1] >= 'a';
    camel += joins ? static_cast<char>(name[++i] - 'a' + 'A') : name[i];
  }
  return camel;
}

// The API takes each field in two spellings. The one that is checked is the one that is sent.
void Respell(Draft& draft, Node* node) {
  if (node == nullptr) return;
  if (!node->is_object()) {
    draft.Invalid("the request has a value where an object belongs");
    return;
  }
  boost::json::object respelt;
  for (auto& member : node->get_object()) {
    if (!respelt.emplace(CamelCase(member.key()), std::move(member.value())).second) {
      draft.Invalid("the request gives a field in both of its spellings");
    }
  }
  *node = std::move(respelt);
}

// What the other providers call the same tool, so that one profile line serves for all.
std::string_view CommonToolName(std::string_view key) {
  if (key.starts_with("googleSearch")) return "web_search";
  if (key == "urlContext") return "web_fetch";
  if (key == "codeExecution") return "code_execution";
  return key == "mcpServers" ? "mcp" : key;
}

// One entry of `tools` can hold several, each under its own key.
std::string ProviderToolName(Draft& draft, Node& tool) {
  Respell(draft, &tool);
  if (!tool.is_object()) return "";
  for (const auto& member : tool.get_object()) {
    const std::string_view key = member.key();
    if (IsOneOf(key, {"functionDeclarations", "computerUse"})) continue;
    const std::string_view name = CommonToolName(key);
    if (tool.get_object().size() == 1) return std::string(name);
    draft.RequireTool(name);
  }
  return "";
}

bool VetPart(Draft& draft, Node& part) {
  Respell(draft, &part);
  if (Node* file = Find(part, {"fileData"})) {
    Respell(draft, file);
    const bool stored =
        TextAt(*file, {"fileUri"}).starts_with("https://generativelanguage.googleapis.com/");
    draft.RequireTool(stored ? kStoredData : kUrlSources);
  }
  if (Node* blob = Find(part, {"inlineData"})) {
    Respell(draft, blob);
    if (TextAt(*blob, {"mimeType"}).starts_with("image/")) {
      draft.AddImage(TextAt(*blob, {"data"}), kImageTokens);
    } else {
      draft.AddUnbounded();
    }
  }
  // The rest of a part, such as a call's arguments, is the client's own data.
  for (Node* parts : {Find(part, {"parts"}), Find(part, {"functionResponse", "parts"})}) {
    if (parts == nullptr) continue;
    if (!parts->is_array()) {
      VetPart(draft, *parts);
      continue;
    }
    for (Node& inner : parts->get_array()) VetPart(draft, inner);
  }
  return false;
}

void VetRequest(Draft& draft, Node& request) {
  Respell(draft, &request);
  if (!At(request, {"cachedContent"}).is_null()) draft.RequireTool(kStoredData);
  if (Node* instruction = Find(request, {"systemInstruction"})) VetPart(draft, *instruction);
  if (Node* tools = Find(request, {"tools"})) {
    draft.FilterTools(*tools, "/tools", [&](Node& tool) { return ProviderToolName(draft, tool); });
  }
}

void Vet(Draft& draft) {
  Node& body = draft.body;
  VetRequest(draft, body);
  // The route that counts tokens can wrap a whole request.
  if (Node* wrapped = Find(body, {"generateContentRequest"})) {
    VetRequest(draft, *wrapped);
    for (Node& content : EnsureList(*wrapped, {"contents"})) VetPart(draft, content);
  }
  Respell(draft, Find(body, {"generationConfig"}));
  Respell(draft, Find(body, {"generationConfig", "thinkingConfig"}));

  Needs& needs = draft.needs;
  needs.output_limit = draft.Count({"generationConfig", "maxOutputTokens"});
  needs.choices = draft.Count({"generationConfig", "candidateCount"}).value_or(1);
  if (CountAt(body, {"generationConfig", "thinkingConfig", "thinkingBudget"}) > 0) {
    needs.least_output = kLeastThinking + 1;
  }
  needs.premiums.fast = !IsOneOf(TextAt(body, {"serviceTier"}), {"", "standard", "flex"});
  draft.Survey("contents", [&](Node& content) { return VetPart(draft, content); });
}

void LimitOutput(Draft& draft, std::uint64_t tokens) {
  draft.Set({"generationConfig", "maxOutputTokens"}, tokens, "spend_cap");
  const Keys budget = {"generationConfig", "thinkingConfig", "thinkingBudget"};
  if (CountAt(draft.body, budget) >= tokens) {
    draft.Set(budget, std::max(kLeastThinking, tokens / 2), "spend_cap");
  }
}

std::vector<RanTool> RanTools(const Node& request) {
  std::vector<RanTool> ran;
  for (const Node& content : ItemsAt(request, {"contents"})) {
    for (const Node& part : ItemsAt(content, {"parts"})) {
      const std::string_view id = TextAt(part, {"functionResponse", "id"});
      if (!id.empty() && At(part, {"functionResponse", "response", "error"}).is_null()) {
        ran.push_back({id, false});
      }
    }
  }
  return ran;
}

bool IsPlainText(const Node& part) {
  return At(part, {"text"}).is_string() && part.get_object().size() == 1;
}

void AbsorbCandidate(const Node& chunk, Reply& reply) {
  Node* candidate =
      reply.Slot(EnsureList(reply.document, {"candidates"}), CountAt(chunk, {"index"}));
  if (candidate == nullptr) return;
  if (const std::string_view reason = TextAt(chunk, {"finishReason"}); !reason.empty()) {
    Ensure(*candidate, {"finishReason"}) = reason.substr(0, 64);
  }
  Ensure(*candidate, {"content", "role"}) = "model";
  auto& parts = EnsureList(*candidate, {"content", "parts"});
  for (const Node& part : ItemsAt(chunk, {"content", "parts"})) {
    if (!parts.empty() && IsPlainText(parts.back()) && IsPlainText(part)) {
      reply.Append(Ensure(parts.back(), {"text"}), TextAt(part, {"text"}));
    } else if (reply.HasRoomFor(part)) {
      parts.push_back(part);
    }
  }
}

void Absorb(const Node& event, Reply& reply) {
  if (!At(event, {"error"}).is_null()) {
    reply.error = Serialize(At(event, {"error"}));
    return;
  }
  for (const char* field : {"responseId", "modelVersion", "usageMetadata", "promptFeedback"}) {
    if (!At(event, {field}).is_null()) Ensure(reply.document, {field}) = At(event, {field});
  }
  for (const Node& candidate : ItemsAt(event, {"candidates"})) AbsorbCandidate(candidate, reply);
}

Usage ReadUsage(const Node& counts) {
  const std::uint64_t prompt = CountAt(counts, {"promptTokenCount"});
  Usage usage;
  usage.cache_read = std::min(prompt, CountAt(counts, {"cachedContentTokenCount"}));
  usage.input = prompt - usage.cache_read + CountAt(counts, {"toolUsePromptTokenCount"});
  usage.reasoning = CountAt(counts, {"thoughtsTokenCount"});
  usage.output = CountAt(counts, {"candidatesTokenCount"}) + usage.reasoning;
  return usage;
}

Digest DigestReply(const Node& reply) {
  Digest digest{.id = std::string(TextAt(reply, {"responseId"})),
                .model = std::string(TextAt(reply, {"modelVersion"})),
                .stop_reason = std::string(TextAt(reply, {"promptFeedback", "blockReason"}))};
  for (const Node& candidate : ItemsAt(reply, {"candidates"})) {
    digest.stop_reason = TextAt(candidate, {"finishReason"});
    digest.hit_output_limit |= digest.stop_reason == "MAX_TOKENS";
    for (const Node& part : ItemsAt(candidate, {"content", "parts"})) {
      const Node& call = At(part, {"functionCall"});
      if (call.is_object()) digest.call_ids.emplace_back(TextAt(call, {"id"}));
    }
  }
  const Node& counts = At(reply, {"usageMetadata"});
  if (At(counts, {"promptTokenCount"}).is_number()) digest.usage = ReadUsage(counts);
  return digest;
}

std::pair<int, std::string_view> StatusOf(Trouble trouble) {
  switch (trouble) {
    case Trouble::kInvalid:
      return {400, "INVALID_ARGUMENT"};
    // A 429 is what the API sends for a quota, but clients repeat those for minutes.
    case Trouble::kOutOfBudget:
      return {402, "RESOURCE_EXHAUSTED"};
    case Trouble::kForbidden:
      return {403, "PERMISSION_DENIED"};
    case Trouble::kNoRoute:
      return {404, "NOT_FOUND"};
    case Trouble::kTooLarge:
      return {413, "INVALID_ARGUMENT"};
    case Trouble::kUpstreamSilent:
      return {504, "DEADLINE_EXCEEDED"};
    case Trouble::kBusy:
    case Trouble::kUpstreamFailed:
      break;
  }
  return {503, "UNAVAILABLE"};
}

ErrorReply MakeError(Trouble trouble, std::string_view message) {
  const auto [code, status] = StatusOf(trouble);
  return {code, {{"error", {{"code", code}, {"message", message}, {"status", status}}}}};
}

std::string ErrorEvent(std::string_view message) {
  return fmt::format("data: {}\r\n\r\n",
                     Serialize(MakeError(Trouble::kUpstreamFailed, message).body));
}

}  // namespace
}  // namespace gemini

const Format kGeminiFormat{.name = "gemini",
                           .conversation = "contents",
                           .vet = gemini::Vet,
                           .limit_output = gemini::LimitOutput,
                           .ran_tools = gemini::RanTools,
                           .absorb = gemini::Absorb,
                           .digest = gemini::DigestReply,
                           .error = gemini::MakeError,
                           .error_event = gemini::ErrorEvent};

}  // namespace cordon::net
