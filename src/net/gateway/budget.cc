#include "gateway/budget.h"

#include <algorithm>

namespace cordon::net {
namespace {

// Harnesses ask for a model's whole output limit and use a small part of it. Given all that they
// ask, one or two requests would reserve a whole budget while the rest waited. So each gets a share
// of what is available, though never less than is ample for a reply.
struct Share {
  double fraction;
  std::uint64_t ample_tokens;
};
constexpr Share kShareAlone{2.0 / 3, 32'000};
constexpr Share kShareAmongOthers{0.25, 16'000};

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
  if (demand.Cost(demand.least) > available) return std::nullopt;
  if (demand.usd_per_token == 0) return demand.wanted;

  const double affordable = std::min((available - demand.input_usd) / demand.usd_per_token, 1e12);
  const Share share = IsIdle() ? kShareAlone : kShareAmongOthers;
  const auto portion = static_cast<std::uint64_t>(affordable * share.fraction);
  const std::uint64_t tokens =
      std::clamp(std::max(portion, share.ample_tokens), demand.least, demand.wanted);
  if (demand.Cost(tokens) <= available) return tokens;
  if (!IsIdle()) return std::nullopt;
  return std::max(demand.least, static_cast<std::uint64_t>(affordable));
}

}  // namespace cordon::net
