#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "cordon/journal/records.h"

// The layout of a record's line. The members that every record has come first, then those that
// totals are counted from, so that a pass over a long journal need not parse the rest.
namespace cordon::journal {

inline constexpr int kFormatVersion = 1;
inline constexpr std::string_view kFirstPrev =
    "0000000000000000000000000000000000000000000000000000000000000000";

struct Header {
  Seq seq = 0;
  std::string_view time;
  std::string_view run;
  std::string_view type;
  std::string_view prev;
};

// With no newline.
std::string FormatLine(const Header& header, const Json& fields);

// Nothing unless the line begins exactly as FormatLine begins one.
std::optional<Header> ParseHeader(std::string_view line);

// The JSON text of one of the members that follow the header; empty when the record lacks it.
std::string_view LeadingMember(std::string_view line, std::string_view key);

// Whether a line that FormatLine made is within the limits of those who will read it.
Status CheckReadable(std::string_view line);

// The `unwanted` members are checked, and left out.
Result<Json> ParseRecord(std::string_view line, std::span<const std::string_view> unwanted = {});

}  // namespace cordon::journal
