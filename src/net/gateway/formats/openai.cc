#include "gateway/formats/openai.h"

#include <algorithm>

#include <fmt/format.h>

namespace cordon::net::openai {
namespace {

// The dearest case is gpt-4o-mini, which counts 48,169 tokens for an image of eight tiles.
constexpr std::int64_t kImageTokens = 50'000;

void VetSource(Draft& draft, std::string_view url) {
  if (url.starts_with("data:image/")) {
    draft.AddImage(url, kImageTokens);
  } else if (url.starts_with("data:")) {
    draft.AddUnbounded();
  } else if (!url.empty()) {
    draft.RequireTool(kUrlSources);
  }
}

}  // namespace

void VetRates(Draft& draft) {
  const Node& body = draft.body;
  Needs& needs = draft.needs;
  const std::string_view tier = TextAt(body, {"service_tier"});
  needs.premiums.fast = IsOneOf(tier, {"priority", "fast"});
  if (!needs.premiums.fast && !IsOneOf(tier, {"", "auto", "default", "flex", "scale"})) {
    needs.unpriced = "service_tier";
  }
  if (TextAt(body, {"reasoning", "mode"}) == "pro") needs.unpriced = "reasoning.mode";
  if (!At(body, {"audio"}).is_null()) needs.unpriced = "audio";
  needs.premiums.long_cache = !IsOneOf(TextAt(body, {"prompt_cache_options", "ttl"}), {"", "30m"});
}

void VetMedia(Draft& draft, const Node& part) {
  for (const char* field : {"image_url", "file_url", "audio_url", "video_url"}) {
    VetSource(draft, TextAt(part, {field}));
    VetSource(draft, TextAt(part, {field, "url"}));
  }
  if (!TextAt(part, {"file_id"}).empty()) draft.RequireTool(kStoredData);
  if (const std::string_view file = TextAt(part, {"file_data"}); !file.empty()) {
    draft.AddUnbounded();
    // Some compatible servers take a URL here.
    if (!file.starts_with("data:") && file.find(':') != std::string_view::npos) {
      draft.RequireTool(kUrlSources);
    }
  }
}

std::optional<Usage> ReadUsage(const Node& counts, std::string_view input,
                               std::string_view output) {
  if (!At(counts, {output}).is_number()) return std::nullopt;
  const Node& details = At(counts, {fmt::format("{}_details", input)});
  const std::uint64_t prompt = CountAt(counts, {input});
  Usage usage;
  usage.cache_read = std::min(prompt, CountAt(details, {"cached_tokens"}));
  usage.cache_write = std::min(prompt - usage.cache_read, CountAt(details, {"cache_write_tokens"}));
  usage.input = prompt - usage.cache_read - usage.cache_write;
  usage.reasoning = CountAt(counts, {fmt::format("{}_details", output), "reasoning_tokens"});
  // Some compatible servers count reasoning in the total alone.
  const std::uint64_t total = CountAt(counts, {"total_tokens"});
  usage.output = std::max(CountAt(counts, {output}), total - std::min(total, prompt));
  return usage;
}

ErrorReply MakeError(Trouble trouble, std::string_view message) {
  const auto reply = [message](int status, std::string_view type, Node code) {
    const Node error = {{"message", message}, {"type", type}, {"param", nullptr}, {"code", code}};
    return ErrorReply{status, {{"error", error}}};
  };
  switch (trouble) {
    // Codex shows the message of a 400 at once, and repeats a request that got a 403.
    case Trouble::kInvalid:
    case Trouble::kForbidden:
      return reply(400, "invalid_request_error", nullptr);
    case Trouble::kNoRoute:
      return reply(404, "invalid_request_error", "unknown_url");
    case Trouble::kTooLarge:
      return reply(413, "invalid_request_error", "request_too_large");
    case Trouble::kOutOfBudget:
      return reply(429, "insufficient_quota", "insufficient_quota");
    case Trouble::kBusy:
      return reply(503, "server_error", "server_error");
    case Trouble::kUpstreamSilent:
      return reply(504, "server_error", "server_error");
    case Trouble::kUpstreamFailed:
      break;
  }
  return reply(502, "server_error", "server_error");
}

}  // namespace cordon::net::openai
