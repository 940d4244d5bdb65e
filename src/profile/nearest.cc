#include "nearest.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "cordon/base/text.h"

namespace cordon::profile {
namespace {

constexpr std::size_t kLongestCompared = 64;

// Insertions, deletions, substitutions and swaps of neighbours count one each.
std::size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string_view Nearest(std::string_view word, std::span<const std::string_view> candidates) {
  if (candidates.empty()) return {};
  const std::string typed = AsciiLower(word.substr(0, kLongestCompared));
  return std::ranges::min(candidates, {}, [&](std::string_view candidate) {
    // "spend" for "spend_usd" and "timeout" for "time" are as close as two slips.
    const std::size_t distance = EditDistance(typed, candidate);
    const bool shares_stem = candidate.starts_with(typed) || typed.starts_with(candidate);
    return std::pair(shares_stem ? std::min<std::size_t>(distance, 2) : distance, distance);
  });
}

}  // namespace cordon::profile
