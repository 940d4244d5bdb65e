#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "cordon/base/clock.h"
#include "cordon/base/result.h"

namespace cordon {

// "90s", "1h30m", "1.5 hours", "7d". A number alone is refused, since its unit would be a guess.
Result<Duration> ParseDuration(std::string_view text);
std::string FormatDuration(Duration duration);

// "4G", "512MiB", "1.5 GB", "4096". Every prefix is a power of 1024, as for containers' limits.
Result<std::uint64_t> ParseSize(std::string_view text);
std::string FormatSize(std::uint64_t bytes);

}  // namespace cordon
