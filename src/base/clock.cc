#include "cordon/base/clock.h"

#include <cstdlib>
#include <ctime>

#include <fmt/compile.h>

namespace cordon {

// The C library's conversions read the time zone database even for UTC; <chrono> only computes.
std::string FormatTime(Time time) {
  namespace chrono = std::chrono;
  const auto day = chrono::floor<chrono::days>(time);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(chrono::floor<chrono::microseconds>(time - day));
  return fmt::format(FMT_COMPILE("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:06}Z"),
                     static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()), clock.hours().count(),
                     clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

std::optional<Time> ParseTime(std::string_view text) {
  namespace chrono = std::chrono;
  const std::string terminated(text);
  std::tm fields{};
  const char* rest = ::strptime(terminated.c_str(), "%Y-%m-%d", &fields);
  chrono::duration<double> fraction{};
  if (rest != nullptr && *rest != '\0') {
    rest = ::strptime(rest, "T%H:%M:%S", &fields);
    if (rest != nullptr && *rest == '.') {
      char* end = nullptr;
      fraction = chrono::duration<double>(std::strtod(rest, &end));
      rest = end;
    }
    if (rest != nullptr) rest = ::strptime(rest, "%z", &fields);
  }
  if (rest == nullptr || *rest != '\0' || fraction >= chrono::seconds(1)) return std::nullopt;

  const int year = fields.tm_year + 1900;
  const auto date = chrono::year(year) / (fields.tm_mon + 1) / fields.tm_mday;
  // Nanoseconds in 64 bits run out in 2262.
  if (!date.ok() || year < 1970 || year > 2261) return std::nullopt;
  return chrono::sys_days(date) + chrono::hours(fields.tm_hour) + chrono::minutes(fields.tm_min) +
         chrono::seconds(fields.tm_sec - fields.tm_gmtoff) +
         chrono::round<chrono::microseconds>(fraction);
}

}  // namespace cordon
