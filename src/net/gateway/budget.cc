#include "gateway/budget.h"

#include <algorithm>

namespace cordon::net {
namespace {

// Harnesses ask for a model's whole output limit, and use a small part of it. A request that can
// be given this much does not wait for others to hand back what they have reserved.
constexpr std::uint64_t kAmpleOutput = 16'000;

}  // namespace

std::optional<Reservation> Budget::Reserve(const Demand& demand) {
  const auto tokens = TokensFor(demand);
  if (!tokens) return std::nullopt;
  const Reservation reservation{.tokens = *tokens, .usd = demand.Cost(*tokens)};
  reserved_ += reservation.usd;
  ++open_;
  return reservation;
}

void Budget::Settle(const Reservation& reservation, double charged) {
  charged_ += charged;
  reserved_ = --open_ == 0 ? 0 : reserved_ - reservation.usd;
}

std::optional<std::uint64_t> Budget::TokensFor(const Demand& demand) const {
  if (!cap_) return demand.wanted;
  const double available = *cap_ - charged_ - reserved_;
  if (demand.Cost(demand.wanted) <= available) return demand.wanted;

  const std::uint64_t floor = IsIdle() ? demand.least : std::max(demand.least, kAmpleOutput);
  if (demand.Cost(floor) > available) return std::nullopt;
  const auto affordable =
      static_cast<std::uint64_t>((available - demand.input_usd) / demand.usd_per_token);
  // Where requests come in parallel, more are likely to follow.
  return std::max(floor, IsIdle() ? affordable : affordable / 3);
}

}  // namespace cordon::net
