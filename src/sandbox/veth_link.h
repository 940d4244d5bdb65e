#pragma once

#include <span>
#include <string>
#include <vector>

#include "cordon/base/fd.h"
#include "cordon/base/ip_address.h"

namespace cordon::sandbox {

// A veth pair between the worker's network namespace and a second one, the far side, which answers
// for kRemoteRange and the given addresses and has no other interface. The worker has a route to
// these and to nothing else.
class VethLink {
 public:
  // Call from the far side's namespace, which this keeps alive.
  static Result<VethLink> FromFarSide(int proc, std::span<const std::string> addresses);

  // Call from the worker's.
  Status Join() const;

  bool has_v6() const;

 private:
  Fd far_namespace_;
  Fd far_netlink_;
  std::vector<IpAddress> addresses_;
};

}  // namespace cordon::sandbox
