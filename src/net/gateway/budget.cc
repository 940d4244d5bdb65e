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

// Sums of the same amounts in another order can differ by less than this.
constexpr double kRoundingUsd = 1e-9;

std::optional<std::uint64_t> TokensFor(const Demand& demand, const Balance& balance) {
  const double available = balance.available();
  if (demand.Cost(demand.least) > available) return std::nullopt;
  if (demand.usd_per_token == 0) return demand.wanted;

  const bool alone = balance.reserved == 0;
  const double affordable = std::min((available - demand.input_usd) / demand.usd_per_token, 1e12);
  const Share share = alone ? kShareAlone : kShareAmongOthers;
  const auto portion = static_cast<std::uint64_t>(affordable * share.fraction);
  const std::uint64_t tokens =
      std::clamp(std::max(portion, share.ample_tokens), demand.least, demand.wanted);
  if (demand.Cost(tokens) <= available) return tokens;
  if (!alone && demand.patient) return std::nullopt;
  return std::max(demand.least, static_cast<std::uint64_t>(affordable));
}

}  // namespace

tl::expected<Reservation, Shortfall> Budget::Reserve(const Demand& demand) {
  const Result<std::vector<Balance>> balances = Balances();
  if (!balances) return tl::unexpected(Shortfall{.failure = balances.error()});
  std::uint64_t tokens = demand.wanted;
  bool fits = true;
  for (const Balance& balance : *balances) {
    if (demand.Cost(demand.least) > balance.cap - balance.charged) {
      return tl::unexpected(Shortfall{.exhausted = balance});
    }
    const std::optional<std::uint64_t> granted = TokensFor(demand, balance);
    fits = fits && granted;
    tokens = std::min(tokens, granted.value_or(0));
  }
  if (!fits) return tl::unexpected(Shortfall());

  const Reservation reservation{.tokens = tokens, .usd = demand.Cost(tokens)};
  reserved_ += reservation.usd;
  ++open_;
  const Result<bool> claimed = ClaimShared();
  if (claimed.value_or(false)) return reservation;
  Settle(reservation, 0);
  return tl::unexpected(claimed ? Shortfall() : Shortfall{.failure = claimed.error()});
}

// Posts first and looks afterwards. Of two runs that reach for the same money at least one then
// sees the other, and gives way.
Result<bool> Budget::ClaimShared() {
  if (shared_.empty()) return true;
  const Time now = std::chrono::system_clock::now();
  for (SharedAccount& account : shared_) CORDON_TRY(account.Post(0, reserved_, now));
  return std::ranges::all_of(CORDON_TRY(Balances()), [](const Balance& balance) {
    return balance.available() >= -kRoundingUsd;
  });
}

void Budget::Settle(const Reservation& reservation, double charged) {
  charged_ += charged;
  reserved_ = --open_ == 0 ? 0 : std::max(0.0, reserved_ - reservation.usd);
  // After a failure the ledger still holds the reservation, and the next post makes up for it.
  for (SharedAccount& account : shared_) {
    std::ignore = account.Post(charged, reserved_, std::chrono::system_clock::now());
  }
}

Status Budget::Sync() const {
  for (const SharedAccount& account : shared_) CORDON_TRY(account.Sync());
  return {};
}

Result<std::vector<Balance>> Budget::Balances() const {
  std::vector<Balance> balances;
  if (cap_) balances.push_back({"the spend cap", "[limits] spend_usd", *cap_, charged_, reserved_});
  for (const SharedAccount& account : shared_) {
    const SharedBudget& budget = account.budget();
    const SharedSpend spend = CORDON_TRY(account.Survey(std::chrono::system_clock::now()));
    balances.push_back(
        {budget.name, budget.setting, budget.usd, spend.charged_usd, spend.reserved_usd});
  }
  return balances;
}

}  // namespace cordon::net
