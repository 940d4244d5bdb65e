#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "cordon/base/clock.h"
#include "cordon/net/shared_budget.h"

namespace cordon::net {

struct SharedSpend {
  // With what dead runs left reserved.
  double charged_usd = 0;
  // For requests in flight.
  double reserved_usd = 0;
};

// Makes the ledger if there is none, and refuses one that is damaged.
Result<Fd> OpenSharedLedger(const SharedBudget& budget);

// One run's place in the ledger of a shared budget.
//
// A ledger is an array of entries. A run writes only the entry that it holds a lock on, and learns
// from the locks which of the others are alive. Nobody ever waits for a lock, so a run that is
// suspended or killed at any moment holds up no other.
class SharedAccount {
 public:
  struct Entry {
    std::int64_t day = 0;  // since 1970; always 0 unless the budget is daily
    double charged = 0;
    double reserved = 0;
    std::uint64_t check = 0;

    bool operator==(const Entry&) const = default;
  };

  SharedAccount(SharedBudget budget, Fd ledger)
      : budget_(std::move(budget)), ledger_(std::move(ledger)) {}

  // All runs' spend, this one's included.
  Result<SharedSpend> Survey(Time now) const;
  // Adds `charge` to what this run has spent, and replaces what it has reserved. Whoever surveys
  // after posting sees every rival post that has not seen this one.
  Status Post(double charge, double reserved, Time now);
  // May run on another thread.
  Status Sync() const;

  const SharedBudget& budget() const { return budget_; }

 private:
  Status TakeSeat();

  SharedBudget budget_;
  Fd ledger_;
  std::optional<std::size_t> seat_;  // taken at the first post
  Entry entry_;
};

}  // namespace cordon::net
