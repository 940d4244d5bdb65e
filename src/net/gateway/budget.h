#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace cordon::net {

// The most that a request can cost, as a function of its output limit.
struct Demand {
  double input_usd = 0;
  double usd_per_token = 0;
  std::uint64_t wanted = 0;  // the limit if Cordon leaves it alone
  std::uint64_t least = 0;   // the lowest that leaves the request valid

  double Cost(std::uint64_t tokens) const {
    return input_usd + static_cast<double>(tokens) * usd_per_token;
  }
};

struct Reservation {
  std::uint64_t tokens = 0;
  double usd = 0;
};

// A ceiling on spend. What has been charged plus what is reserved never passes it.
class Budget {
 public:
  explicit Budget(std::optional<double> cap) : cap_(cap) {}

  // Nothing when the request does not fit now. It may fit later unless the budget is idle.
  std::optional<Reservation> Reserve(const Demand& demand);
  void Settle(const Reservation& reservation, double charged);

  bool IsIdle() const { return open_ == 0; }
  bool IsSpent() const { return cap_ && charged_ >= *cap_; }
  double charged() const { return charged_; }

 private:
  std::optional<std::uint64_t> TokensFor(const Demand& demand) const;

  std::optional<double> cap_;
  double charged_ = 0;
  double reserved_ = 0;
  std::size_t open_ = 0;
};

}  // namespace cordon::net
