#include "url.h"

#include "cordon/base/text.h"

namespace cordon::policy {

std::optional<std::string> HostOfUrl(std::string_view url) {
  url = Trim(url);
  if (const std::size_t colon = url.find("://"); colon < url.find_first_of("/?#")) {
    url.remove_prefix(colon + 3);
  }
  std::string_view authority = url.substr(0, url.find_first_of("/?#"));
  // A browser's parser ends the authority at a backslash, and most others do not.
  if (authority.find('\\') != std::string_view::npos) return std::nullopt;
  authority.remove_prefix(authority.rfind('@') + 1);

  std::string_view name = WithoutPort(authority);
  const std::string_view port = authority.substr(name.size());
  if (name.ends_with('.')) name.remove_suffix(1);
  std::string host = AsciiLower(name);
  const std::string_view letters =
      host.starts_with('[') ? "[]:.0123456789abcdef" : "abcdefghijklmnopqrstuvwxyz0123456789.-_";
  if (host.empty() || host.find_first_not_of(letters) != std::string::npos) return std::nullopt;
  return host.append(port);
}

std::string_view WithoutPort(std::string_view host) {
  const std::size_t colon = host.find_last_not_of("0123456789");
  if (colon == std::string_view::npos || colon + 1 == host.size() || host[colon] != ':') {
    return host;
  }
  const std::string_view name = host.substr(0, colon);
  const bool bare_ipv6 = !name.ends_with(']') && name.find(':') != std::string_view::npos;
  return bare_ipv6 ? host : name;
}

}  // namespace cordon::policy
