#include "egress/address_class.h"

#include <cstdint>
#include <string_view>

#include "egress/byte_reader.h"

namespace cordon::net {
namespace {

struct AddressRange {
  std::string_view network;
  int bits;
  AddressClass kind;
};

// The first that holds an address decides.
constexpr AddressRange kAddressRanges[] = {
    {"0.0.0.0", 8, AddressClass::kSpecial},
    {"169.254.0.0", 16, AddressClass::kSpecial},
    {"224.0.0.0", 3, AddressClass::kSpecial},
    // Metadata services that are not link-local: Alibaba's, Azure's and AWS's over IPv6.
    {"100.100.100.200", 32, AddressClass::kSpecial},
    {"168.63.129.16", 32, AddressClass::kSpecial},
    {"fd00:ec2::", 32, AddressClass::kSpecial},
    {"10.0.0.0", 8, AddressClass::kPrivate},
    {"100.64.0.0", 10, AddressClass::kPrivate},
    {"127.0.0.0", 8, AddressClass::kPrivate},
    {"172.16.0.0", 12, AddressClass::kPrivate},
    {"192.0.0.0", 24, AddressClass::kPrivate},
    {"192.0.2.0", 24, AddressClass::kPrivate},
    {"192.168.0.0", 16, AddressClass::kPrivate},
    {"198.18.0.0", 15, AddressClass::kPrivate},
    {"198.51.100.0", 24, AddressClass::kPrivate},
    {"203.0.113.0", 24, AddressClass::kPrivate},
    {"0.0.0.0", 0, AddressClass::kPublic},
    {"::1", 128, AddressClass::kPrivate},
    {"fc00::", 7, AddressClass::kPrivate},
    {"2001::", 23, AddressClass::kPrivate},
    {"2001:db8::", 32, AddressClass::kPrivate},
    {"3fff::", 20, AddressClass::kPrivate},
    {"2000::", 3, AddressClass::kPublic},
};

IpAddress EmbeddedV4(const IpAddress& address, std::size_t offset) {
  return IpAddress::V4(
      static_cast<std::uint32_t>(ByteReader(address.bytes().substr(offset)).Number(4)));
}

}  // namespace

AddressClass Classify(const IpAddress& address) {
  const auto is_in = [&](std::string_view network, int bits) {
    return address.IsIn(*IpAddress::Parse(network), bits);
  };
  // NAT64 and 6to4 deliver to the IPv4 address that they carry.
  if (is_in("64:ff9b::", 96)) return Classify(EmbeddedV4(address, 12));
  if (is_in("2002::", 16)) return Classify(EmbeddedV4(address, 2));
  for (const AddressRange& range : kAddressRanges) {
    if (is_in(range.network, range.bits)) return range.kind;
  }
  return AddressClass::kSpecial;
}

}  // namespace cordon::net
