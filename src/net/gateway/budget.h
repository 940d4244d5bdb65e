#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "gateway/shared_account.h"

namespace cordon::net {

// The most that a request can cost, as a function of its output limit.
struct Demand {
  double input_usd = 0;
  double usd_per_token = 0;
  std::uint64_t wanted = 0;  // the limit if Cordon leaves it alone
  std::uint64_t least = 0;   // the lowest that leaves the request valid
  bool patient = true;       // whether it would rather wait for others than have a low limit

  double Cost(std::uint64_t tokens) const {
    return input_usd + static_cast<double>(tokens) * usd_per_token;
  }
};

struct Reservation {
  std::uint64_t tokens = 0;
  double usd = 0;
};

// How one ceiling stands.
struct Balance {
  std::string_view name;
  std::string_view setting;
  double cap = 0;
  double charged = 0;
  double reserved = 0;

  double available() const { return cap - charged - reserved; }
};

// Why a request has no reservation. With neither of these, it may fit once others have settled.
struct Shortfall {
  std::optional<Balance> exhausted;
  std::optional<Error> failure;
};

// The ceilings on a run's spend: its own, and those that it shares. What has been charged plus what
// is reserved never passes any of them.
class Budget {
 public:
  explicit Budget(std::optional<double> cap, std::vector<SharedAccount> shared = {})
      : cap_(cap), shared_(std::move(shared)) {}

  tl::expected<Reservation, Shortfall> Reserve(const Demand& demand);
  void Settle(const Reservation& reservation, double charged);
  // Makes the shared reservations durable. May run on another thread.
  Status Sync() const;

  // These two are about the run's own cap.
  bool IsSpent() const { return cap_ && charged_ >= *cap_; }
  double charged() const { return charged_; }

 private:
  Result<std::vector<Balance>> Balances() const;
  Result<bool> ClaimShared();

  std::optional<double> cap_;
  std::vector<SharedAccount> shared_;
  double charged_ = 0;
  double reserved_ = 0;
  std::size_t open_ = 0;
};

}  // namespace cordon::net
