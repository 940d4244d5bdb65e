#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/ip_address.h"
#include "cordon/profile/network.h"

namespace cordon::net {

using profile::HostPort;

// Why a destination is allowed, and how far that goes.
struct Permit {
  HostPort entry;
  // The operator chose this very host, so it may be a private one.
  bool exact = false;
  // The operator named the port or an address, so the protocol need not name the host.
  bool may_be_nameless = false;
};

class AllowList {
 public:
  explicit AllowList(std::vector<HostPort> entries);

  // With no port, whether any port of the host is allowed. Entries add up, whatever their order.
  std::optional<Permit> Find(const HostPort& destination) const;

  // Why a name that `permit` allows may not be reached at this address, if it may not.
  std::optional<std::string> Objection(const Permit& permit, const IpAddress& address,
                                       std::uint16_t port) const;

  const std::vector<HostPort>& entries() const { return entries_; }

 private:
  std::vector<HostPort> entries_;
};

// Its own, or else 80 and 443.
std::vector<std::uint16_t> PortsOf(const HostPort& entry);

// "localhost", or an address that is.
bool IsLoopbackHost(std::string_view host);

// The profile line that allows a destination.
std::string AllowLine(HostPort destination);

}  // namespace cordon::net
