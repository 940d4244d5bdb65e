#include "egress/allow_list.h"

#include <algorithm>

#include "egress/address_class.h"

namespace cordon::net {
namespace {

// A wildcard stands for names alone, and for at least one label.
bool HostMatches(std::string_view pattern, const std::string& host) {
  if (pattern.starts_with('*')) return host.ends_with(pattern.substr(1)) && !IpAddress::Parse(host);
  const auto is_localhost = [](std::string_view name) {
    return name == "localhost" || name == "127.0.0.1";
  };
  return pattern == host || (is_localhost(pattern) && is_localhost(host));
}

}  // namespace

AllowList::AllowList(std::vector<HostPort> entries) {
  for (HostPort& entry : entries) {
    if (std::ranges::count(entries_, entry) == 0) entries_.push_back(std::move(entry));
  }
}

std::optional<Permit> AllowList::Find(const HostPort& destination) const {
  std::optional<Permit> permit;
  for (const HostPort& entry : entries_) {
    if (!HostMatches(entry.host, destination.host)) continue;
    if (destination.port && std::ranges::count(PortsOf(entry), *destination.port) == 0) continue;
    const bool exact = !entry.host.starts_with('*');
    if (!permit) permit.emplace(Permit{entry});
    if (exact) permit->entry = entry;
    permit->exact |= exact;
    permit->may_be_nameless |= entry.port || IpAddress::Parse(entry.host);
  }
  return permit;
}

std::optional<std::string> AllowList::Objection(const Permit& permit, const IpAddress& address,
                                                std::uint16_t port) const {
  const AddressClass kind = Classify(address);
  const bool fit =
      kind == AddressClass::kPublic || (kind == AddressClass::kPrivate && permit.exact);
  if (fit || Find({address.ToString(), port})) return std::nullopt;
  return fmt::format("it resolves to {}, {}", address.ToString(),
                     kind == AddressClass::kPrivate
                         ? "and a wildcard reaches public addresses only"
                         : "a link-local or special address, which needs an entry of its own");
}

std::vector<std::uint16_t> PortsOf(const HostPort& entry) {
  if (entry.port) return {*entry.port};
  return {80, 443};
}

bool IsLoopbackHost(std::string_view host) {
  const auto address = IpAddress::Parse(host);
  return address ? address->IsLoopback() : host == "localhost";
}

std::string AllowLine(HostPort destination) {
  if (destination.port == 80 || destination.port == 443) destination.port.reset();
  return fmt::format("[network] allow = [\"{}\"]", destination.ToString());
}

}  // namespace cordon::net
