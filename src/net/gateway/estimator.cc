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
constexpr std::size_t kMaxRemembered = 200'000;

// Harnesses move their cache marks from turn to turn, which changes no token.
std::string WithoutCacheMarks(Node item) {
  if (Node* content = Find(item, {"content"}); content != nullptr && content->is_array()) {
    for (Node& block : content->get_array()) {
      if (block.is_object()) block.get_object().erase("cache_control");
    }
  }
  return Serialize(item);
}

struct Prefix {
  std::string digest;
  std::int64_t tokens = 0;  // as RoughPrompt counts them, or fewer
};

std::vector<Prefix> ListPrefixes(const Draft& draft, const Format& format) {
  // These fields decide how much of a conversation the model is shown.
  std::string settings = draft.model;
  for (const char* field : {"thinking", "reasoning", "context_management", "tools"}) {
    settings += Serialize(At(draft.body, {field}));
  }
  Prefix prefix{.digest = Sha256Hex(settings)};
  std::vector<Prefix> prefixes;
  for (const Node& item : ItemsAt(draft.body, {format.conversation})) {
    const std::string text = WithoutCacheMarks(item);
    prefix.digest = Sha256Hex(prefix.digest + text);
    prefix.tokens += std::ssize(text) + draft.needs.item_corrections.at(prefixes.size());
    prefixes.push_back(prefix);
  }
  return prefixes;
}

}  // namespace

std::uint64_t Estimator::RoughPrompt(const Draft& draft, std::size_t size) const {
  const Needs& needs = draft.needs;
  const std::int64_t correction =
      std::accumulate(needs.item_corrections.begin(), needs.item_corrections.end(),
                      needs.correction + kHiddenPromptTokens);
  const auto held = conversations_.find(needs.continues);
  return std::max<std::int64_t>(static_cast<std::int64_t>(size) + correction, 0) +
         (held == conversations_.end() ? 0 : held->second);
}

std::uint64_t Estimator::ClosePrompt(const Draft& draft, const Format& format,
                                     std::size_t size) const {
  const auto rough = static_cast<std::int64_t>(RoughPrompt(draft, size));
  std::int64_t best = rough;
  if (prefixes_.empty() || draft.needs.item_corrections.size() > kMaxRemembered) return best;
  for (const Prefix& prefix : ListPrefixes(draft, format)) {
    const auto measured = prefixes_.find(prefix.digest);
    if (measured == prefixes_.end()) break;
    best = std::min(best, rough - prefix.tokens + static_cast<std::int64_t>(measured->second));
  }
  return best;
}

void Estimator::NoteReply(const Digest& digest) {
  if (!digest.usage || digest.id.empty()) return;
  conversations_[digest.id] = digest.usage->Prompt() + digest.usage->output;
}

void Estimator::NotePrompt(const Draft& draft, const Format& format, std::uint64_t tokens) {
  const Needs& needs = draft.needs;
  if (needs.pruned || needs.passes > 1 || needs.item_corrections.size() > kMaxRemembered) return;
  if (prefixes_.size() > kMaxRemembered) prefixes_.clear();
  for (Prefix& prefix : ListPrefixes(draft, format)) {
    std::uint64_t& fewest = prefixes_.try_emplace(std::move(prefix.digest), tokens).first->second;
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
