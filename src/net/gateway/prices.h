#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cordon/profile/gateway.h"

namespace cordon::net {

// Tokens. No kind includes another, except where a comment says so.
struct Usage {
  std::uint64_t input = 0;
  std::uint64_t output = 0;
  std::uint64_t cache_read = 0;
  std::uint64_t cache_write = 0;
  std::uint64_t long_cache_write = 0;  // the part of `cache_write` that is kept for longer
  std::uint64_t reasoning = 0;         // a part of `output`
  std::uint64_t searches = 0;          // web searches, which have a fee of their own

  std::uint64_t Prompt() const { return input + cache_read + cache_write; }
};

// What a request asks for that raises its rates.
struct Premiums {
  bool fast = false;
  bool regional = false;
  bool long_cache = false;
};

// Above `tokens` of prompt, a whole request costs more.
struct LongContext {
  std::uint64_t tokens = 0;
  double input_factor = 1;
  double output_factor = 1;
};

// A model's rates, in dollars a million tokens, and its limits.
struct Tariff {
  std::string_view model;
  double input = 0;
  double output = 0;
  double cache_read = 0;
  double cache_write = 0;
  std::uint64_t max_output = 128'000;
  std::uint64_t context_window = 1'050'000;
  LongContext long_context;
  double fast_factor = 2;

  double Cost(const Usage& usage, const Premiums& premiums) const;
};

std::span<const Tariff> ShippedTariffs();

// The profile's entry with the longest pattern that matches, or else the shipped one.
std::optional<Tariff> FindTariff(std::span<const profile::Price> prices, const std::string& model);

// Whether any of the globs matches the whole of a model's or a tool's name.
bool AnyGlobMatches(std::span<const std::string> globs, const std::string& name);

}  // namespace cordon::net
