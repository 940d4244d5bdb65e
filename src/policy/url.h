#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cordon::policy {

// The host that a fetch tool would reach, in lower case and with ":port" if the URL gives one.
// Nothing where clients disagree or would first decode the name.
std::optional<std::string> HostOfUrl(std::string_view url);

// "host:443" and "[::1]:443" without the port.
std::string_view WithoutPort(std::string_view host);

}  // namespace cordon::policy
