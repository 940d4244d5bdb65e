#pragma once

#include "cordon/base/ip_address.h"

namespace cordon::net {

enum class AddressClass {
  kPublic,
  // Loopback too, and whatever else IANA does not mark as globally reachable.
  kPrivate,
  // Link-local, where clouds serve credentials, and addresses that are no single host.
  kSpecial,
};

AddressClass Classify(const IpAddress& address);

}  // namespace cordon::net
