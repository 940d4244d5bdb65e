#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cordon/base/clock.h"
#include "cordon/base/names.h"

namespace cordon::profile {

// Whose endpoint and key a harness uses. kNone means that there is no gateway.
enum class Provider { kNone, kAnthropic, kOpenAi, kGemini };
constexpr auto NamesOf(Provider) {
  return Names("none", "anthropic", "openai", "gemini");
}

// A [[price]] entry, in dollars a million tokens.
struct Price {
  std::string model;  // a glob
  double input = 0;
  double output = 0;
  std::optional<double> cache_read;
  std::optional<double> cache_write;
  // The model's limits in tokens, which bound a request that sets none of its own.
  std::optional<std::uint64_t> max_output;
  std::optional<std::uint64_t> context_window;
};

// The [gateway] table and the [[price]] list.
struct Gateway {
  Provider provider = Provider::kNone;
  // Each of these takes the place of the provider's usual variable.
  std::string base_url;
  std::string key;
  std::string key_env;

  std::vector<std::string> models;          // globs; empty allows any model
  std::vector<std::string> provider_tools;  // globs
  std::vector<std::string> redact;          // RE2 patterns
  bool record = true;
  Duration timeout = std::chrono::minutes(10);  // of silence, from either side
  std::vector<Price> prices;
};

}  // namespace cordon::profile
