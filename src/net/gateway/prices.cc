#include "gateway/prices.h"

#include <fnmatch.h>

#include <algorithm>

namespace cordon::net {
namespace {

constexpr double kRegionalFactor = 1.1;
constexpr double kDollarsPerSearch = 0.01;
// Of the input rate, at Anthropic and OpenAI alike.
constexpr double kCacheWriteFactor = 1.25;

// Of the ordinary rate for a cache write: Anthropic's hour, or OpenAI's twelve.
double LongCacheFactor(std::string_view model) {
  return model.starts_with("gpt") ? 2.0 : 1.6;
}

// A snapshot, such as "name-20251001" or "name-2025-10-01", costs what its model does.
bool IsSnapshotOf(std::string_view model, std::string_view name) {
  if (!model.starts_with(name)) return false;
  std::string suffix(model.substr(name.size()));
  std::ranges::replace_if(suffix, [](char c) { return c >= '0' && c <= '9'; }, '0');
  return suffix.empty() || suffix == "-00000000" || suffix == "-0000-00-00";
}

std::optional<Tariff> FindShippedTariff(std::string_view model) {
  for (const Tariff& tariff : ShippedTariffs()) {
    if (IsSnapshotOf(model, tariff.model)) return tariff;
  }
  return std::nullopt;
}

}  // namespace

double Tariff::Cost(const Usage& usage, const Premiums& premiums) const {
  const auto price = [](std::uint64_t tokens, double rate) {
    return static_cast<double>(tokens) * rate / 1e6;
  };
  const std::uint64_t kept_longer = std::min(usage.long_cache_write, usage.cache_write);
  double prompt = price(usage.input, input) + price(usage.cache_read, cache_read) +
                  price(usage.cache_write - kept_longer, cache_write) +
                  price(kept_longer, cache_write * LongCacheFactor(model));
  double reply = price(usage.output, output);
  if (usage.Prompt() > long_context.tokens) {
    prompt *= long_context.input_factor;
    reply *= long_context.output_factor;
  }
  const double factor =
      (premiums.fast ? fast_factor : 1) * (premiums.regional ? kRegionalFactor : 1);
  return (prompt + reply) * factor + static_cast<double>(usage.searches) * kDollarsPerSearch;
}

std::optional<Tariff> FindTariff(std::span<const profile::Price> prices, const std::string& model) {
  const profile::Price* best = nullptr;
  for (const profile::Price& price : prices) {
    const bool as_specific = best == nullptr || price.model.size() >= best->model.size();
    if (as_specific && AnyGlobMatches({&price.model, 1}, model)) best = &price;
  }
  const std::optional<Tariff> shipped = FindShippedTariff(model);
  if (best == nullptr) return shipped;

  const Tariff known = shipped.value_or(Tariff{.model = best->model});
  return Tariff{.model = known.model,
                .input = best->input,
                .output = best->output,
                .cache_read = best->cache_read.value_or(best->input),
                .cache_write = best->cache_write.value_or(best->input * kCacheWriteFactor),
                .max_output = best->max_output.value_or(known.max_output),
                .context_window = best->context_window.value_or(known.context_window),
                .fast_factor = known.fast_factor};
}

bool AnyGlobMatches(std::span<const std::string> globs, const std::string& name) {
  return std::ranges::any_of(globs, [&](const std::string& glob) {
    return ::fnmatch(glob.c_str(), name.c_str(), 0) == 0;
  });
}

}  // namespace cordon::net
