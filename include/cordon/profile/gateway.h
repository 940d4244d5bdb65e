#pragma once

#include <string>
#include <vector>

#include "cordon/base/names.h"

namespace cordon::profile {

// Whose endpoint and key a harness uses. kNone means that there is no gateway.
enum class Provider { kNone, kAnthropic, kOpenAi, kGemini };
constexpr auto NamesOf(Provider) {
  return Names("none", "anthropic", "openai", "gemini");
}

// A [[price]] entry, in dollars a million tokens.
struct Price {
  std::string model;
  double input = 0;
  double output = 0;
};

// The [gateway] table and the [[price]] list.
struct Gateway {
  Provider provider = Provider::kNone;
  std::vector<Price> prices;
};

}  // namespace cordon::profile
