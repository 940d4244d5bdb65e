#include "cordon/base/units.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "cordon/base/text.h"

namespace cordon {
namespace {

struct Unit {
  std::string_view spellings;  // separated by spaces; the first is used for printing
  double scale;
};

constexpr Unit kTimeUnits[] = {
    {"d day days", 86'400'000},
    {"h hr hrs hour hours", 3'600'000},
    {"m min mins minute minutes", 60'000},
    {"s sec secs second seconds", 1'000},
    {"ms", 1},
};
constexpr Unit kSizeUnits[] = {
    {"t tb ti tib", 0x1p40},
    {"g gb gi gib", 0x1p30},
    {"m mb mi mib", 0x1p20},
    {"k kb ki kib", 0x1p10},
    {"b ", 1},
};

// Takes one number and its unit off the front of lower-case text.
std::optional<double> TakeQuantity(std::string_view& text, std::span<const Unit> units) {
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, std::chars_format::fixed);
  if (error != std::errc() || !std::isfinite(number) || number < 0) return std::nullopt;
  text = Trim(text.substr(end - text.data()));
  const std::string_view name =
      text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
  text = Trim(text.substr(name.size()));
  for (const Unit& unit : units) {
    if (std::ranges::count(Split(unit.spellings, ' '), name) > 0) return number * unit.scale;
  }
  return std::nullopt;
}

}  // namespace

Result<Duration> ParseDuration(std::string_view text) {
  constexpr double kCentury = 36'525 * kTimeUnits[0].scale;
  const std::string lower = AsciiLower(Trim(text));
  std::string_view rest = lower;
  double total = 0;
  do {
    const std::optional<double> part = TakeQuantity(rest, kTimeUnits);
    if (!part) return Fail(R"("{}" is not a duration such as "90s", "30m" or "1h30m")", text);
    total += *part;
  } while (!rest.empty());
  if (total > kCentury) return Fail(R"("{}" is longer than a century)", text);
  return Duration(std::llround(total));
}

std::string FormatDuration(Duration duration) {
  std::int64_t rest = duration.count();
  if (rest < 1'000) return fmt::format("{}ms", rest);
  if (rest < 60'000) return fmt::format("{:.3g}s", static_cast<double>(rest) / 1'000);
  std::string text;
  for (const Unit& unit : std::span(kTimeUnits).first(4)) {
    const auto scale = static_cast<std::int64_t>(unit.scale);
    if (rest >= scale) text += fmt::format("{}{}", rest / scale, unit.spellings.front());
    rest %= scale;
  }
  return text;
}

Result<std::uint64_t> ParseSize(std::string_view text) {
  const std::string lower = AsciiLower(Trim(text));
  std::string_view rest = lower;
  const std::optional<double> bytes = TakeQuantity(rest, kSizeUnits);
  if (!bytes || !rest.empty() || *bytes >= 0x1p62) {
    return Fail(R"("{}" is not a size such as "512M" or "4G")", text);
  }
  return static_cast<std::uint64_t>(std::llround(*bytes));
}

std::string FormatSize(std::uint64_t bytes) {
  constexpr std::string_view kNames[] = {"B", "KiB", "MiB", "GiB", "TiB"};
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; value >= 1024 && unit + 1 < std::size(kNames); ++unit) value /= 1024;
  return fmt::format("{:g} {}", std::round(value * 10) / 10, kNames[unit]);
}

}  // namespace cordon
