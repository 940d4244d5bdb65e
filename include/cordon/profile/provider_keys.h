#pragma once

#include <array>
#include <string_view>

#include "cordon/profile/gateway.h"

namespace cordon::profile {

// A variable that can hold a provider's credential.
struct KeyVariable {
  Provider provider;
  std::string_view name;
  std::string_view field;  // of an HTTP request
  bool subscription = false;
};

// The gateway takes the first that is set, and none of them reaches a sandbox or a journal.
inline constexpr auto kKeyVariables = std::to_array<KeyVariable>({
    {Provider::kAnthropic, "ANTHROPIC_API_KEY", "x-api-key"},
    {Provider::kAnthropic, "ANTHROPIC_AUTH_TOKEN", "authorization"},
    {Provider::kAnthropic, "CLAUDE_CODE_OAUTH_TOKEN", "authorization", true},
    {Provider::kOpenAi, "OPENAI_API_KEY", "authorization"},
    {Provider::kOpenAi, "CODEX_API_KEY", "authorization"},
    {Provider::kGemini, "GEMINI_API_KEY", "x-goog-api-key"},
    {Provider::kGemini, "GOOGLE_API_KEY", "x-goog-api-key"},
});

}  // namespace cordon::profile
