#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cordon/base/ip_address.h"

// As much of DNS as a stub resolver needs from its server. Nothing is ever forwarded.
namespace cordon::net {

struct DnsQuery {
  // In normal form; empty if it could not be a host's name.
  std::string name;
  bool wants_v4 = false;
  // The header and the question, which a reply repeats.
  std::string echo;
};

// Nothing for what is not a query with one question.
std::optional<DnsQuery> ParseDnsQuery(std::string_view packet);

// The name exists, at that IPv4 address and with no other records.
std::string DnsAnswer(const DnsQuery& query, const IpAddress& address);
std::string DnsNoSuchName(const DnsQuery& query);

}  // namespace cordon::net
