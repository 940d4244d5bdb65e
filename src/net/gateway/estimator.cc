#include "gateway/estimator.h"

#include <algorithm>
#include <numeric>

#include "cordon/base/sha256.h"

namespace cordon::net {
namespace {

// Providers add instructions of their own, such as how to call tools.
constexpr std::int64_t kHiddenPromptTokens = 1'000;
// What a provider's own tools are taken to add to a request. Nothing enforces it.
constexpr std::uint64_t kProviderToolTokens = 200'000;
constexpr std::uint64_t kProviderToolSearches = 20;
constexpr std::size_t kMaxRemembered = 100'000;

// Harnesses move their cache marks from turn to turn, which changes no token.
std::string WithoutCacheMarks(const Node& item, std::string_view text) {
  const auto marked = [](const Node& block) { return !At(block, {"cache_control"}).is_null(); };
  if (std::ranges::none_of(ItemsAt(item, {"content"}), marked)) return std::string(text);
  Node copy = item;
  for (Node& block : EnsureList(copy, {"content"})) {
    if (marked(block)) block.get_object().erase("cache_control");
  }
  return Serialize(copy);
}

}  // namespace

std::vector<Prefix> PrefixLister::List(const Draft& draft, std::string_view text,
                                       const ItemPlaces& items) {
  // These fields decide how much of a conversation the model is shown.
  std::string settings = draft.model;
  for (const char* field : {"thinking", "reasoning", "context_management", "tools"}) {
    AppendSerialized(settings, At(draft.body, {field}));
  }
  const auto text_of = [&](std::size_t index) {
    const auto [from, to] = items.ranges[index];
    return text.substr(from, to - from);
  };
  const std::size_t count = std::min(items.ranges.size(), kMaxRemembered);
  const std::size_t comparable = settings == settings_ ? std::min(count, items_.size()) : 0;
  std::size_t index = 0;
  while (index < comparable && items_[index] == text_of(index)) ++index;
  settings_ = std::move(settings);
  items_.resize(index);
  prefixes_.resize(index);

  Prefix prefix = index == 0 ? Prefix{.digest = Sha256Hex(settings_)} : prefixes_.back();
  for (; index < count; ++index) {
    const std::string bare = WithoutCacheMarks(ItemsAt(*items.list)[index], text_of(index));
    prefix.digest = Sha256Hex(prefix.digest + bare);
    prefix.tokens += std::ssize(bare) + draft.needs.item_corrections.at(index);
    items_.emplace_back(text_of(index));
    prefixes_.push_back(prefix);
  }
  return prefixes_;
}

std::uint64_t Estimator::Prompt(const Needs& needs, std::size_t size,
                                std::span<const Prefix> prefixes) const {
  const std::int64_t by_size =
      std::accumulate(needs.item_corrections.begin(), needs.item_corrections.end(),
                      static_cast<std::int64_t>(size) + needs.correction + kHiddenPromptTokens);
  std::int64_t best = by_size;
  for (const Prefix& prefix : prefixes) {
    const auto measured = prefixes_.find(prefix.digest);
    if (measured == prefixes_.end()) break;
    best = std::min(best, by_size - prefix.tokens + static_cast<std::int64_t>(measured->second));
  }
  const auto held = conversations_.find(needs.continues);
  return std::max(best, kHiddenPromptTokens) + (held == conversations_.end() ? 0 : held->second);
}

void Estimator::Learn(const Needs& needs, std::span<const Prefix> prefixes, const Digest& reply) {
  if (!reply.usage) return;
  const std::uint64_t tokens = reply.usage->Prompt();
  if (!reply.id.empty()) conversations_[reply.id] = tokens + reply.usage->output;
  if (tokens == 0 || needs.pruned || needs.passes > 1) return;
  if (prefixes_.size() > kMaxRemembered) prefixes_.clear();
  for (const Prefix& prefix : prefixes) {
    std::uint64_t& fewest = prefixes_.try_emplace(prefix.digest, tokens).first->second;
    fewest = std::min(fewest, tokens);
  }
}

Demand WorstCase(const Needs& needs, const Tariff& tariff, std::uint64_t prompt) {
  prompt = std::min(prompt, tariff.context_window);
  if (needs.provider_tools) prompt += kProviderToolTokens;
  const std::uint64_t searches = needs.provider_tools ? kProviderToolSearches : 0;
  const Usage plain{.input = prompt, .searches = searches};
  const Usage read{.cache_read = prompt, .searches = searches};
  const Usage written{.cache_write = prompt,
                      .long_cache_write = needs.premiums.long_cache ? prompt : 0,
                      .searches = searches};
  Usage with_output = plain;
  with_output.output = 1'000'000;

  const auto cost = [&](const Usage& usage) {
    return tariff.Cost(usage, needs.premiums) * static_cast<double>(needs.passes);
  };
  const std::uint64_t wanted = needs.output_limit.value_or(tariff.max_output);
  return {
      .input_usd = std::max({cost(plain), cost(read), cost(written)}),
      .usd_per_token = (cost(with_output) - cost(plain)) / 1e6 * static_cast<double>(needs.choices),
      .wanted = wanted,
      .least = std::min(wanted, needs.least_output)};
}

}  // namespace cordon::net
