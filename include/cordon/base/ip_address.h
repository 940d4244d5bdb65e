#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cordon/base/fd.h"
#include "cordon/base/result.h"

namespace cordon {

// For code that has no other need of Asio. An IPv4-mapped address is held as the IPv4 one.
class IpAddress {
 public:
  // Dotted decimal or IPv6, with no brackets and no zone.
  static Result<IpAddress> Parse(std::string_view text);
  static IpAddress V4(std::uint32_t host_order);

  bool is_v4() const { return bytes_.size() == 4; }
  int family() const;
  int bits() const { return static_cast<int>(bytes_.size()) * 8; }
  // In network order.
  std::string_view bytes() const { return bytes_; }
  std::string ToString() const;

  bool IsIn(const IpAddress& network, int prefix_bits) const;
  bool IsLoopback() const;

  bool operator==(const IpAddress&) const = default;

 private:
  explicit IpAddress(std::string bytes) : bytes_(std::move(bytes)) {}

  std::string bytes_;
};

// A bound socket of that type, which listens if it is a stream. "::" takes IPv4 as well.
Result<Fd> ListenOn(const IpAddress& address, std::uint16_t port, int type);

}  // namespace cordon
