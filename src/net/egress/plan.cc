#include <sys/socket.h>

#include <algorithm>
#include <set>

#include "cordon/base/text.h"
#include "cordon/net/egress.h"
#include "cordon/net/gateway.h"
#include "egress/registries.h"
#include "egress/settings.h"

namespace cordon::net {
namespace {

constexpr std::uint16_t kDnsPort = 53;
// The sandbox hands over all its sockets in one message.
constexpr std::size_t kMaxEgressPorts = 200;

// A service on the host's loopback appears at the same place on the worker's.
void PlanLoopbackPorts(const AllowList& allow, EgressPlan& plan) {
  std::set<std::pair<std::string, std::uint16_t>> places;
  for (const HostPort& entry : allow.entries()) {
    if (!IsLoopbackHost(entry.host)) continue;
    for (const std::uint16_t port : PortsOf(entry)) {
      places.emplace(entry.host == "localhost" ? "127.0.0.1" : entry.host, port);
    }
  }
  for (const auto& [address, port] : places) {
    plan.listeners.push_back({std::string(kPortListenerPrefix) + HostPort{address, port}.ToString(),
                              sandbox::LoopbackListener{.port = port, .address = address}});
  }
}

void PlanProxy(EgressPlan& plan, std::initializer_list<const char*> variables) {
  plan.listeners.push_back(
      {std::string(kProxyListener), sandbox::RemoteListener{kEgressProxyPort}});
  for (const char* name : variables) {
    plan.environment[name] = fmt::format("http://{}:{}", sandbox::kRemoteRouter, kEgressProxyPort);
  }
  for (const char* name : {"NO_PROXY", "no_proxy"}) {
    plan.environment[name] = "localhost,127.0.0.1,::1";
  }
}

// Returns false, with nothing planned, if no host lies beyond loopback.
bool PlanRemoteHosts(const AllowList& allow, EgressPlan& plan) {
  std::set<std::uint16_t> ports;
  for (const HostPort& entry : allow.entries()) {
    if (IsLoopbackHost(entry.host)) continue;
    for (const std::uint16_t port : PortsOf(entry)) ports.insert(port);
    if (IpAddress::Parse(entry.host)) plan.remote_addresses.push_back(entry.host);
  }
  if (ports.empty()) return false;
  // These ports always, so that a refusal of ssh or the web is on record and not only the kernel's.
  ports.insert({22, 80, 443});
  for (const std::uint16_t port : ports) {
    plan.listeners.push_back(
        {fmt::format("{}{}", kPortListenerPrefix, port), sandbox::RemoteListener{port}});
  }
  PlanProxy(plan, {"HTTPS_PROXY", "https_proxy"});
  plan.listeners.push_back(
      {std::string(kDnsListener), sandbox::RemoteListener{kDnsPort, sandbox::Transport::kUdp}});
  plan.mounts.push_back({"/etc/resolv.conf", sandbox::Generated{fmt::format(
                                                 "nameserver {}\n", sandbox::kRemoteRouter)}});
  return true;
}

// The proxy is there in any case, to put on record the hosts that a worker would have needed.
// Returns whether a host lies beyond loopback.
bool PlanProxyOnly(const AllowList& allow, EgressPlan& plan) {
  PlanProxy(plan, {"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"});
  plan.environment["NODE_USE_ENV_PROXY"] = "1";
  return !std::ranges::all_of(allow.entries(), IsLoopbackHost, &HostPort::host);
}

Status CheckPorts(const EgressSettings& settings) {
  for (const HostPort& entry : settings.allow.entries()) {
    if (entry.port == kGatewayPort || entry.port == kEgressProxyPort) {
      return Fail("[network] allow: port {} is Cordon's own", *entry.port);
    }
  }
  for (const std::uint16_t port : settings.publish) {
    // Publishing the gateway would lend the key to every user of the host.
    if (port == kGatewayPort) return Fail("[network] publish: port {} is Cordon's own", port);
    const std::optional<Permit> permit = settings.allow.Find({"127.0.0.1", port});
    if (permit) return Fail("port {} is both published and allowed, which would be a loop", port);
  }
  return {};
}

// Refuses a malformed proxy setting now, and keeps its password out of the record.
Status CheckProxies(const OutboundSettings& outbound, EgressPlan& plan) {
  for (const bool tls : {false, true}) {
    const std::optional<Url> proxy =
        CORDON_TRY(ProxyFor(outbound, {.tls = tls, .host = "proxy.invalid"}));
    if (proxy && !proxy->user_info.empty()) plan.secrets.push_back(proxy->user_info);
  }
  return {};
}

std::vector<journal::Control> EgressControls(const EgressSettings& settings, bool shared) {
  std::vector<std::string> hosts;
  for (const HostPort& entry : settings.allow.entries()) hosts.push_back(entry.ToString());
  std::vector<std::string> ports;
  ports.reserve(settings.publish.size());
  for (const std::uint16_t port : settings.publish) ports.push_back(std::to_string(port));
  const auto control = [](const char* name, const char* mechanism,
                          const std::vector<std::string>& items) {
    if (items.empty()) return journal::Control{.name = name};
    return journal::Control{name, journal::ControlState::kAttached, mechanism, Join(items, ", ")};
  };
  return {control("egress",
                  shared ? "the supervisor's proxy makes each connection"
                         : "the supervisor answers DNS and makes each connection",
                  hosts),
          control("published_ports", "the host's loopback", ports)};
}

}  // namespace

Result<EgressPlan> PlanEgress(const profile::Network& network, const Environment& environment,
                              const std::vector<Path>& untrusted, WorkersNetwork workers_network) {
  const bool shared = workers_network == WorkersNetwork::kShared;
  EgressPlan plan;
  std::vector<HostPort> entries = network.allow;
  for (const profile::Registry& registry : network.registries) {
    const RegistryHosts found = CORDON_TRY(AskRegistry(registry, environment, untrusted));
    entries.insert(entries.end(), found.hosts.begin(), found.hosts.end());
    if (!registry.variable.empty()) plan.environment[registry.variable] = found.first_url;
  }
  const std::set<std::uint16_t> published(network.publish.begin(), network.publish.end());
  EgressSettings settings{
      AllowList(std::move(entries)), {published.begin(), published.end()}, network.trust_proxy};
  CORDON_TRY(CheckPorts(settings));

  PlanLoopbackPorts(settings.allow, plan);
  if (shared) settings.publish.clear();
  if (shared ? PlanProxyOnly(settings.allow, plan) : PlanRemoteHosts(settings.allow, plan)) {
    settings.outbound = CORDON_TRY(ReadOutboundSettings(environment));
    CORDON_TRY(CheckProxies(settings.outbound, plan));
  } else if (!shared) {
    // One socket, to put on record the names that a worker would have needed.
    plan.listeners.push_back(
        {std::string(kDnsListener), sandbox::LoopbackListener{kDnsPort, sandbox::Transport::kUdp}});
  }
  if (plan.listeners.size() > kMaxEgressPorts) {
    return Fail("[network] allow names more than {} different ports", kMaxEgressPorts);
  }
  if (!settings.publish.empty()) {
    plan.listeners.push_back({std::string(kPublishSource), sandbox::SocketSource{}});
  }
  plan.controls = EgressControls(settings, shared);
  plan.settings = std::make_shared<const EgressSettings>(std::move(settings));
  return plan;
}

Result<std::vector<Fd>> OpenPublishedPorts(const EgressPlan& plan) {
  std::vector<Fd> listeners;
  for (const std::uint16_t port : plan.settings->publish) {
    listeners.push_back(CORDON_TRY(ListenOn(*IpAddress::Parse("127.0.0.1"), port, SOCK_STREAM)));
  }
  return listeners;
}

}  // namespace cordon::net
