#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "cordon/net/overseer.h"
#include "gateway/estimator.h"
#include "gateway/settings.h"
#include "gateway/transcript.h"
#include "gateway/turn.h"

namespace cordon::net {

// For a shared budget that cannot be read or written.
Refusal LedgerFailure(const Error& error);

// Judges a run's model requests and keeps their account.
class Ledger {
 public:
  // `shared` has the open ledger of each of the shared budgets.
  Ledger(const GatewaySettings& settings, std::vector<Fd> shared);

  // Parses, redacts, vets and prices a request. What is sent later is written out from what was
  // parsed here, so the provider cannot read it differently.
  tl::expected<std::unique_ptr<Turn>, Refusal> Examine(Route route, std::string_view body);

  // The id of a call that this run's model proposed, and that ran with no leave from `overseer`.
  std::optional<std::string> FindBypass(const Turn& turn, const Overseer& overseer) const;

  // Sets the turn's reservation, and lowers its output limit to match. False if the turn may yet
  // fit, and should wait.
  tl::expected<bool, Refusal> Reserve(Turn& turn, bool patient = true);

  // The `input` of the turn's decision.
  Json Describe(const Turn& turn) const;

  // Charges a reserved turn, and returns its record.
  journal::Record Settle(const Turn& turn);

  const Budget& budget() const { return budget_; }
  bool last_reply_cut_short() const { return last_reply_cut_short_; }

 private:
  std::optional<Refusal> Price(Turn& turn) const;
  Refusal Exhaustion(const Turn& turn, const Balance& balance) const;
  void Remember(const Turn& turn, const Digest& digest);

  const GatewaySettings& settings_;
  Budget budget_;
  PrefixLister prefix_lister_;
  Estimator estimator_;
  Transcript transcript_;
  std::unordered_set<std::string> proposed_calls_;
  bool last_reply_cut_short_ = false;
};

}  // namespace cordon::net
