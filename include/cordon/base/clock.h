#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace cordon {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::system_clock::time_point;

// RFC 3339 in UTC with microseconds. The width is fixed, so such strings sort by time.
std::string FormatTime(Time time);

// RFC 3339 with any offset, or a bare date, which means midnight UTC.
std::optional<Time> ParseTime(std::string_view text);

}  // namespace cordon
