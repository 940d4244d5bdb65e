#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cordon {

// The standard alphabet, with padding.
std::string EncodeBase64(std::string_view bytes);
std::optional<std::string> DecodeBase64(std::string_view text);

}  // namespace cordon
