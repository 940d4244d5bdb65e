#include "outbound/url.h"

#include <algorithm>

#include <fmt/format.h>

#include "cordon/base/number.h"
#include "cordon/base/percent.h"
#include "cordon/base/text.h"

namespace cordon::net {
namespace {

std::uint16_t DefaultPort(bool tls) {
  return tls ? 443 : 80;
}

Status ParseAuthority(std::string_view authority, Url& url) {
  if (const auto at = authority.rfind('@'); at != std::string_view::npos) {
    url.user_info = PercentDecoded(authority.substr(0, at));
    authority.remove_prefix(at + 1);
  }
  url.port = DefaultPort(url.tls);
  const auto colon = authority.rfind(':');
  if (colon != std::string_view::npos && !authority.ends_with(']')) {
    url.port = ParseNumber<std::uint16_t>(authority.substr(colon + 1)).value_or(0);
    if (url.port == 0) return Fail("the URL's port is not a number from 1 to 65535");
    authority = authority.substr(0, colon);
  }
  const bool bracketed = authority.starts_with('[') && authority.ends_with(']');
  url.host = AsciiLower(bracketed ? authority.substr(1, authority.size() - 2) : authority);
  const char* allowed =
      bracketed ? "0123456789abcdef:." : "0123456789abcdefghijklmnopqrstuvwxyz-._";
  if (url.host.empty() || url.host.find_first_not_of(allowed) != std::string::npos) {
    return Fail("the URL has no valid host name");
  }
  return {};
}

}  // namespace

std::string Url::Endpoint() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

std::string Url::Authority() const {
  const std::string endpoint = Endpoint();
  return port == DefaultPort(tls) ? endpoint.substr(0, endpoint.rfind(':')) : endpoint;
}

std::string Url::Origin() const {
  return (tls ? "https://" : "http://") + Authority();
}

Result<Url> ParseUrl(std::string_view text) {
  if (std::ranges::any_of(text, [](unsigned char c) { return c <= ' ' || c > '~'; })) {
    return Fail("the URL has a space or a character that must be percent-encoded");
  }
  const auto separator = text.find("://");
  const std::string scheme = AsciiLower(text.substr(0, separator));
  if (separator == std::string_view::npos || (scheme != "http" && scheme != "https")) {
    return Fail("the URL does not start with http:// or https://");
  }
  text = text.substr(0, text.find('#')).substr(separator + 3);
  const auto target = std::min(text.find_first_of("/?"), text.size());

  Url url{.tls = scheme == "https", .target = std::string(text.substr(target))};
  if (!url.target.starts_with('/')) url.target.insert(0, "/");
  CORDON_TRY(ParseAuthority(text.substr(0, target), url));
  return url;
}

}  // namespace cordon::net
