#include "gateway/routes.h"

#include <algorithm>

#include "cordon/base/text.h"

namespace cordon::net {
namespace {

using profile::Provider;

std::optional<Route> FindAnthropicRoute(std::string_view path) {
  Route route{.name = "messages", .format = &kAnthropicFormat, .path = std::string(path)};
  if (path == "/v1/messages") return route;
  route.name = "count_tokens";
  route.billing = Billing::kFree;
  if (path == "/v1/messages/count_tokens") return route;
  return std::nullopt;
}

// By OpenAI's convention the version is part of the base URL.
std::optional<Route> FindOpenAiRoute(std::string_view path) {
  if (path == "/v1/responses") {
    return Route{"responses", &kResponsesFormat, Billing::kLimitable, "/responses"};
  }
  if (path == "/v1/responses/compact") {
    return Route{"compact", &kResponsesFormat, Billing::kNoOutputLimit, "/responses/compact"};
  }
  if (path == "/v1/chat/completions") {
    return Route{"chat_completions", &kChatFormat, Billing::kLimitable, "/chat/completions"};
  }
  return std::nullopt;
}

// "/v1beta/models/MODEL:METHOD"
std::optional<Route> FindGeminiRoute(std::string_view path) {
  const auto segments = Split(path, '/');
  if (segments.size() != 4 || !segments[0].empty() || segments[2] != "models") return std::nullopt;
  const auto call = Split(segments[3], ':');
  if (!IsOneOf(segments[1], {"v1", "v1beta", "v1alpha"}) || call.size() != 2 ||
      !IsModelName(call[0])) {
    return std::nullopt;
  }
  Route route{.name = "generate_content",
              .format = &kGeminiFormat,
              .path = std::string(path),
              .model = std::string(call[0]),
              .stream = call[1] == "streamGenerateContent"};
  if (route.stream || call[1] == "generateContent") return route;
  route.name = "count_tokens";
  route.billing = Billing::kFree;
  if (call[1] == "countTokens") return route;
  return std::nullopt;
}

std::optional<Route> FindPath(Provider provider, std::string_view path) {
  if (provider == Provider::kAnthropic) return FindAnthropicRoute(path);
  return provider == Provider::kOpenAi ? FindOpenAiRoute(path) : FindGeminiRoute(path);
}

// A pattern that ends in "-" is a prefix.
Fields SelectFields(const Fields& fields, std::initializer_list<std::string_view> patterns) {
  Fields selected;
  for (const auto& field : fields) {
    const auto names = [&name = field.first](std::string_view pattern) {
      return pattern.ends_with('-') ? name.starts_with(pattern) : name == pattern;
    };
    if (std::ranges::any_of(patterns, names)) selected.push_back(field);
  }
  return selected;
}

}  // namespace

std::optional<Route> FindRoute(Provider provider, std::string_view method,
                               std::string_view target) {
  if (method != "POST") return std::nullopt;
  const std::string_view path = target.substr(0, target.find('?'));
  std::optional<Route> route = FindPath(provider, path);
  if (!route || path == target) return route;
  for (const std::string_view parameter : Split(target.substr(path.size() + 1), '&')) {
    if (IsOneOf(parameter, {"beta=true", "alt=sse"})) route->query = parameter;
  }
  return route;
}

const Format& UsualFormat(Provider provider) {
  if (provider == Provider::kAnthropic) return kAnthropicFormat;
  return provider == Provider::kOpenAi ? kResponsesFormat : kGeminiFormat;
}

bool IsModelName(std::string_view name) {
  const auto fits = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("-._:/@+[]").find(c) != std::string_view::npos;
  };
  return !name.empty() && name.size() <= 200 && std::ranges::all_of(name, fits);
}

Fields RequestFieldsToForward(const Fields& fields) {
  return SelectFields(
      fields,
      {"accept", "user-agent", "x-stainless-", "anthropic-version", "anthropic-beta",
       "anthropic-dangerous-direct-browser-access", "x-app", "x-claude-code-", "openai-beta",
       "originator", "session-id", "session_id", "thread-id", "x-client-request-id", "x-codex-",
       "x-openai-subagent", "x-openai-internal-codex-responses-lite", "x-goog-api-client"});
}

Fields ResponseFieldsToForward(const Fields& fields) {
  return SelectFields(fields, {"content-type", "retry-after", "retry-after-ms", "x-should-retry",
                               "request-id", "x-request-id", "anthropic-ratelimit-", "x-ratelimit-",
                               "x-codex-", "openai-model", "x-reasoning-included"});
}

}  // namespace cordon::net
