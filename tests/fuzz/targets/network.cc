// What a worker sends to egress, and the addresses that it gives the Landlock back end's broker.
#include "egress/dns.h"
#include "egress/inspector.h"
#include "egress/tls_hello.h"
#include "fuzz/targets/targets.h"
#include "outbound/url.h"
#include "sandbox/warden/address.h"

namespace cordon::fuzz {

void DnsPacket(std::string_view input) {
  const std::optional<net::DnsQuery> query = net::ParseDnsQuery(input);
  if (!query) return;
  for (const std::string& reply :
       {net::DnsAnswer(*query, IpAddress::V4(0xc6120001)), net::DnsNoSuchName(*query)}) {
    Require(reply.starts_with(input.substr(0, 2)), "a reply has its query's id");
    Require(!net::ParseDnsQuery(reply), "a reply is not taken for a query");
  }
}

void ClientStream(std::string_view input) {
  const auto name = net::ServerNameOf(input);
  for (const bool to_proxy : {false, true}) {
    for (const std::size_t step : {input.size(), std::size_t{7}}) {
      net::Inspector inspector({.destination = {"allowed.test", 443}, .to_proxy = to_proxy});
      for (std::size_t at = 0; at < input.size(); at += step) {
        const Result<std::string> sent = inspector.Feed(input.substr(at, step));
        if (!sent) break;
        Require(sent->empty() || inspector.passed(), "nothing is sent before a name has passed");
      }
      if (!inspector.passed() || !name || !*name || !inspector.finished()) continue;
      const auto host = profile::ParseHostPort(**name);
      Require(host && host->host == "allowed.test", "only the allowed name passes");
    }
  }
}

// Beast splits the head of a request to the proxy. Its target is one of these.
void HostText(std::string_view input) {
  if (const auto destination = profile::ParseHostPort(input)) {
    Require(destination->ToString().find_first_of(" \r\n/@") == std::string::npos,
            "a destination cannot add to a request");
  }
  if (const auto host = profile::ParseHostPattern(input)) {
    Require(profile::ParseHostPattern(host->ToString()) == *host,
            "a host is printed as it is read");
  }
  if (const auto url = net::ParseUrl(input)) {
    Require((url->Origin() + url->target).find_first_of(" \r\n") == std::string::npos,
            "a URL cannot add a line to a request");
  }
}

void SocketAddress(std::string_view input) {
  namespace warden = sandbox::warden;
  for (const int family : {AF_INET, AF_INET6, AF_UNIX}) {
    const std::optional<warden::Endpoint> endpoint = warden::ParseEndpoint(family, input);
    Require(!endpoint || warden::ParseEndpoint(family, warden::FormatEndpoint(family, *endpoint)) ==
                             endpoint,
            "the address that is used is the one that was judged");
  }
  const std::string name = warden::ParseUnixName(input);
  Require(warden::ParseUnixName(warden::FormatUnixName(name)) == name,
          "the name that is used is the one that was judged");
}

}  // namespace cordon::fuzz
