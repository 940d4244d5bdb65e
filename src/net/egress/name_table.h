#pragma once

#include <map>
#include <optional>
#include <string>

#include "cordon/base/ip_address.h"
#include "cordon/sandbox/plan.h"
#include "egress/rulings.h"

namespace cordon::net {

// Gives each allowed name an address of its own across the link, so that the address a connection
// arrives at says which name it is for.
class NameTable {
 public:
  // Nothing once the table is full.
  std::optional<IpAddress> AddressOf(const std::string& name) {
    if (const auto known = addresses_.find(name); known != addresses_.end()) return known->second;
    if (addresses_.size() == kMaxDestinations) return std::nullopt;
    const auto address =
        IpAddress::V4(sandbox::kRemoteRange + 1 + static_cast<std::uint32_t>(addresses_.size()));
    names_[address.ToString()] = name;
    return addresses_.emplace(name, address).first->second;
  }

  // An address that stands for no name stands for itself.
  std::string HostAt(const IpAddress& address) const {
    const std::string text = address.ToString();
    const auto known = names_.find(text);
    return known == names_.end() ? text : known->second;
  }

 private:
  static_assert(kMaxDestinations < (1U << (32 - sandbox::kRemoteRangeBits)) - 1);

  std::map<std::string, IpAddress> addresses_;
  std::map<std::string, std::string> names_;
};

}  // namespace cordon::net
