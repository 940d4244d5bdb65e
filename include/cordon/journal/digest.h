#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cordon/base/file.h"
#include "cordon/journal/records.h"

namespace cordon::journal {

// The denials that one rule gave with one remedy.
struct Denials {
  Seq first = 0;
  std::uint64_t count = 0;
  std::string subject;  // of the first
  policy::Opinion opinion;
};

struct ModelSpend {
  std::uint64_t turns = 0;
  std::uint64_t input_tokens = 0;
  std::uint64_t cached_tokens = 0;
  std::uint64_t output_tokens = 0;
  double measured_usd = 0;
  bool unpriced = false;
};

// What a journal says of its run as a whole. A record that the journal lacks is null.
struct RunDigest {
  // Past this many kinds of denial, further kinds show only in the totals.
  static constexpr std::size_t kMaxDenials = 100;

  std::string id;
  Json started;
  Json landed;
  Json ended;
  std::string answer;
  std::vector<Json> controls;
  std::vector<Json> fired;
  // `totals`, `spend_usd` and `unmeasured_usd`, counted as run_ended counts them.
  Json counted;
  std::vector<Denials> denials;
  std::map<std::string, ModelSpend, std::less<>> models;
  // The spend is what a subscription's use would have cost at list prices.
  bool notional = false;
};

// Works on a run in progress too. Passes over damaged lines, which are for Verify to report.
Result<RunDigest> DigestRun(const Path& journal);

}  // namespace cordon::journal
