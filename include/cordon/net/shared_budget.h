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

}  // namespace cordon::net
