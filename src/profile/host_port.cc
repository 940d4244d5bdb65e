#include <algorithm>
#include <charconv>

#include "cordon/base/ip_address.h"
#include "cordon/base/text.h"
#include "cordon/profile/network.h"

namespace cordon::profile {
namespace {

bool IsHostLabel(std::string_view label) {
  return !label.empty() && label.size() <= 63 &&
         label.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") ==
             std::string_view::npos;
}

Result<std::string> NormalHost(std::string_view text) {
  if (const auto address = IpAddress::Parse(text)) return address->ToString();
  if (text.ends_with('.')) text.remove_suffix(1);
  std::string host = AsciiLower(text);
  if (host == "*") return host;
  const auto labels = Split(std::string_view(host).substr(host.starts_with("*.") ? 2 : 0), '.');
  if (host.size() > 253 || !std::ranges::all_of(labels, IsHostLabel)) {
    return Fail(R"("{}" is not a host name, a wildcard such as "*.example.org", or an address)",
                text);
  }
  // Resolvers read "127.1" and "0x7f000001" as addresses, and no top-level domain starts with a
  // digit.
  if (labels.back().starts_with("0x") ||
      labels.back().find_first_not_of("0123456789") == std::string_view::npos) {
    return Fail(R"("{}" is not an address in its usual form, such as "10.0.0.1")", text);
  }
  return host;
}

Result<std::uint16_t> PortNumber(const std::string& text) {
  std::uint16_t port = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, port);
  if (error != std::errc() || end != last || port == 0) {
    return Fail("\"{}\" is not a port from 1 to 65535", text);
  }
  return port;
}

}  // namespace

std::string HostPort::ToString() const {
  const std::string shown = host.find(':') == std::string::npos ? host : "[" + host + "]";
  return port ? fmt::format("{}:{}", shown, *port) : shown;
}

Result<HostPort> ParseHostPattern(std::string_view text) {
  text = Trim(text);
  if (text.find('/') != std::string_view::npos) {
    return Fail(R"("{}" has a slash; give one host, as in "example.com" or "example.com:8443")",
                text);
  }
  HostPort parsed;
  const std::size_t colon = text.rfind(':');
  if (colon != std::string_view::npos && !text.ends_with(']') && !IpAddress::Parse(text)) {
    parsed.port = CORDON_TRY(PortNumber(std::string(text.substr(colon + 1))));
    text = text.substr(0, colon);
  }
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  parsed.host = CORDON_TRY(NormalHost(text));
  return parsed;
}

Result<HostPort> ParseHostPort(std::string_view text) {
  HostPort parsed = CORDON_TRY(ParseHostPattern(text));
  if (parsed.host.starts_with('*')) return Fail("\"{}\" is not a host name", text);
  return parsed;
}

}  // namespace cordon::profile
