#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cordon/base/clock.h"
#include "cordon/base/names.h"
#include "cordon/journal/state_directory.h"

namespace cordon::journal {

struct Retention {
  std::optional<Duration> age;
  std::optional<std::uint64_t> size;  // of all runs and caches together
};

enum class Stock { kCache, kRun };
constexpr auto NamesOf(Stock) {
  return Names("cache", "run");
}

// Something that a retention no longer has room for.
struct Surplus {
  Stock stock = Stock::kRun;
  Path directory;
  Time last_used;
  std::uint64_t bytes = 0;
  // Why it stays all the same; empty for what may be removed.
  std::string hold;
  // The id of the first run of its tree, or its own. A tree stays or goes as one.
  std::string tree;
};

// Changes nothing. To make room, package caches go before runs, and the oldest first.
Result<std::vector<Surplus>> PlanPrune(const StateDirectory& state, const Retention& retention,
                                       Time now);

// Removes all that is not held, and whatever an interrupted prune left.
Status Prune(const StateDirectory& state, const std::vector<Surplus>& plan);

}  // namespace cordon::journal
