#pragma once

#include <string>

#include "cordon/base/file.h"

namespace cordon::net {

// A ceiling on the spend of several runs together, which need share nothing but a file.
struct SharedBudget {
  // For messages and the record, as in `the daily budget "nightly"`.
  std::string name;
  // The first run to need it makes it, and its directory. Spend counts for as long as it is kept.
  Path ledger;
  double usd = 0;
  // Whether only what was spent today, in UTC, counts.
  bool daily = false;
  // The setting that holds `usd`, as in "[limits] daily_usd.nightly".
  std::string setting;
};

struct SharedSpend {
  // With what dead runs left reserved.
  double charged_usd = 0;
  // For requests in flight.
  double reserved_usd = 0;
};

// Waits for nobody. A ledger that does not exist has nothing in it.
Result<SharedSpend> ReadSharedSpend(const SharedBudget& budget);

}  // namespace cordon::net
