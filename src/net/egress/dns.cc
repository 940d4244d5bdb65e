#include "egress/dns.h"

#include <arpa/nameser.h>

#include "cordon/profile/network.h"
#include "egress/byte_reader.h"

namespace cordon::net {
namespace {

using std::string_view_literals::operator""sv;

std::string DnsReply(const DnsQuery& query, int code, std::string_view record) {
  std::string reply = query.echo;
  // A response, authoritative, with the query's "recursion desired" and recursion available.
  reply[2] = static_cast<char>(0x84 | (reply[2] & 1));
  reply[3] = static_cast<char>(0x80 | code);
  reply.replace(6, 6, record.empty() ? "\0\0\0\0\0\0"sv : "\0\1\0\0\0\0"sv);
  return reply.append(record);
}

}  // namespace

std::optional<DnsQuery> ParseDnsQuery(std::string_view packet) {
  ByteReader reader(packet);
  reader.Take(2);
  const bool standard_query = (reader.Number(2) & 0xf800) == 0;
  const std::size_t questions = reader.Number(2);
  reader.Take(6);

  std::string name;
  bool plain = true;
  for (std::string_view label; !(label = reader.Sized(1)).empty();) {
    // A longer one is a compression pointer, and a first question has nothing to point at.
    if (label.size() > NS_MAXLABEL) return std::nullopt;
    plain = plain && label.find_first_of(".:[] \t\r\n") == std::string_view::npos;
    name.append(label).append(".");
  }
  const std::size_t type = reader.Number(2);
  const std::size_t kind = reader.Number(2);
  if (!reader.ok() || !standard_query || questions != 1) return std::nullopt;

  const auto host = profile::ParseHostPort(name);
  return DnsQuery{.name = plain && host ? host->host : "",
                  .wants_v4 = type == ns_t_a && kind == ns_c_in,
                  .echo = std::string(packet.substr(0, packet.size() - reader.rest().size()))};
}

std::string DnsAnswer(const DnsQuery& query, const IpAddress& address) {
  // The question's name, type A, class IN, an hour to live, four bytes.
  constexpr std::string_view kRecordHead = "\xc0\x0c\0\1\0\1\0\0\x0e\x10\0\4"sv;
  return DnsReply(query, ns_r_noerror,
                  query.wants_v4 ? std::string(kRecordHead).append(address.bytes()) : "");
}

std::string DnsNoSuchName(const DnsQuery& query) {
  return DnsReply(query, ns_r_nxdomain, "");
}

}  // namespace cordon::net
