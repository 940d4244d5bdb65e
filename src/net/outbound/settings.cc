#include "outbound/settings.h"

#include <algorithm>
#include <charconv>

#include "cordon/base/file.h"
#include "cordon/base/ip_address.h"
#include "cordon/base/text.h"

namespace cordon::net {
namespace {

constexpr std::size_t kMaxCertificateBytes = 16 << 20;

// Tools disagree about the case of these variables. Like curl, prefer the lower.
std::string ProxyVariable(const Environment& environment, std::string_view upper_case) {
  const std::string_view lower = Lookup(environment, AsciiLower(upper_case));
  return std::string(lower.empty() ? Lookup(environment, upper_case) : lower);
}

bool InAddressBlock(std::string_view host, const std::string& block) {
  const auto slash = block.find('/');
  const auto address = IpAddress::Parse(host);
  const auto network = IpAddress::Parse(block.substr(0, slash));
  std::uint8_t bits = 0;
  const auto parsed = std::from_chars(&block[slash + 1], &block[block.size()], bits);
  return parsed.ec == std::errc() && address && network &&
         address->IsIn(*network, std::min<int>(bits, network->bits()));
}

bool NoProxyCovers(std::string_view text, const Url& url) {
  std::string entry = AsciiLower(Trim(text));
  if (entry == "*") return true;
  if (entry.find('/') != std::string::npos) return InAddressBlock(url.host, entry);
  entry.erase(0, entry.find_first_not_of("*."));
  const auto names = [&entry](const std::string& name) {
    return name == entry || name.ends_with("." + entry);
  };
  return !entry.empty() && (names(url.host) || names(url.Endpoint()));
}

}  // namespace

Result<OutboundSettings> ReadOutboundSettings(const Environment& environment) {
  OutboundSettings settings{.http_proxy = ProxyVariable(environment, "HTTP_PROXY"),
                            .https_proxy = ProxyVariable(environment, "HTTPS_PROXY"),
                            .no_proxy = ProxyVariable(environment, "NO_PROXY")};
  for (const char* variable : {"CORDON_CA_FILE", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"}) {
    const Path path = Lookup(environment, variable);
    if (path.empty()) continue;
    const auto certificates = ReadFile(path, kMaxCertificateBytes);
    if (!certificates) return Fail("{}: {}", variable, certificates.error().message);
    if (certificates->find("CERTIFICATE-----") == std::string::npos) {
      return Fail("{}: {} holds no certificate in PEM form", variable, path);
    }
    settings.extra_certificates += *certificates + "\n";
  }
  return settings;
}

Result<std::optional<Url>> ProxyFor(const OutboundSettings& settings, const Url& destination) {
  const std::string& proxy = destination.tls ? settings.https_proxy : settings.http_proxy;
  const std::string direct = settings.no_proxy + ",localhost,127.0.0.0/8,::1/128";
  const auto covers = [&](std::string_view entry) { return NoProxyCovers(entry, destination); };
  if (proxy.empty() || std::ranges::any_of(Split(direct, ','), covers)) return std::nullopt;

  auto url = ParseUrl(proxy.find("://") == std::string::npos ? "http://" + proxy : proxy);
  if (!url || url->tls) {
    return Fail("{} must have the form http://[USER:PASSWORD@]HOST:PORT",
                destination.tls ? "HTTPS_PROXY" : "HTTP_PROXY");
  }
  return *std::move(url);
}

}  // namespace cordon::net
