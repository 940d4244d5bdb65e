#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "cordon/base/file.h"
#include "cordon/journal/records.h"

namespace cordon::journal {

// Counts what run_ended reports. Of a long line it reads only the beginning.
class Totals {
 public:
  static Result<Totals> Of(const Path& journal);

  void Count(std::string_view line);
  // The members of run_ended that hold the totals.
  Json Fields() const;

 private:
  void CountDecision(Seq seq, std::string_view line);
  void CountTurn(std::string_view line);
  void CountChild(const Json& ended);

  std::uint64_t decisions_ = 0;
  std::uint64_t denials_ = 0;
  std::uint64_t auto_accepts_ = 0;
  std::uint64_t tool_calls_ = 0;
  double measured_usd_ = 0;
  double cut_short_usd_ = 0;
  // The reservations of requests that were forwarded and have no model_turn, by their decision.
  std::map<Seq, double> unsettled_usd_;
};

}  // namespace cordon::journal
