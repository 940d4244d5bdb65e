#include "line.h"

#include <algorithm>
#include <charconv>

#include "cordon/base/units.h"
#include "cordon/journal/reader.h"
#include "record_builder.h"

namespace cordon::journal {
namespace {

constexpr auto kHeaderKeys = Names("v", "seq", "time", "run", "type", "prev");
// Their values are numbers, booleans and names of Cordon's own, so none holds a comma.
constexpr auto kLeadingKeys =
    Names("kind", "verdict", "auto_accepted", "decision_seq", "spend_usd", "unmeasured_usd");

// A record wraps values that were themselves allowed the full depth, and a million parts each.
constexpr JsonLimits kRecordLimits{.depth = 2 * kMaxJsonDepth, .values = 4'000'000};

bool Skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Takes `opening`, and then `value` up to the next quotation mark.
bool TakeString(std::string_view& text, std::string_view opening, std::string_view& value) {
  if (!Skip(text, opening)) return false;
  value = text.substr(0, text.find('"'));
  text.remove_prefix(value.size());
  return Skip(text, "\"");
}

std::optional<Header> TakeHeader(std::string_view& text) {
  static_assert(kFormatVersion == 1);
  if (!Skip(text, R"({"v":1,"seq":)")) return std::nullopt;
  Header header;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), header.seq);
  text.remove_prefix(end - text.begin());
  const bool whole = error == std::errc() && TakeString(text, R"(,"time":")", header.time) &&
                     TakeString(text, R"(,"run":")", header.run) &&
                     TakeString(text, R"(,"type":")", header.type) &&
                     TakeString(text, R"(,"prev":")", header.prev) &&
                     header.prev.size() == kFirstPrev.size();
  return whole ? std::optional(header) : std::nullopt;
}

void AppendMember(std::string& line, std::string_view key, const Json& value) {
  line.append(",\"").append(key).append("\":");
  // Setting up the library's writer costs more than most members do.
  const auto* text = value.get_ptr<const Json::string_t*>();
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (text != nullptr && std::ranges::all_of(*text, is_plain)) {
    line.append(1, '"').append(*text).append(1, '"');
  } else {
    line += Dump(value);
  }
}

}  // namespace

std::string FormatLine(const Header& header, const Json& fields) {
  std::string line =
      fmt::format(R"({{"v":{},"seq":{},"time":"{}","run":"{}","type":"{}","prev":"{}")",
                  kFormatVersion, header.seq, header.time, header.run, header.type, header.prev);
  for (const std::string_view key : kLeadingKeys) {
    if (const auto found = fields.find(key); found != fields.end()) AppendMember(line, key, *found);
  }
  for (const auto& [key, value] : fields.items()) {
    if (std::ranges::count(kLeadingKeys, key) + std::ranges::count(kHeaderKeys, key) == 0) {
      AppendMember(line, key, value);
    }
  }
  line += '}';
  return line;
}

std::optional<Header> ParseHeader(std::string_view line) {
  return TakeHeader(line);
}

std::string_view LeadingMember(std::string_view line, std::string_view key) {
  if (!TakeHeader(line)) return {};
  std::string_view name;
  while (TakeString(line, ",\"", name) && Skip(line, ":") &&
         std::ranges::count(kLeadingKeys, name) > 0) {
    const std::string_view value = line.substr(0, line.find_first_of(",}"));
    if (name == key) return value;
    line.remove_prefix(value.size());
  }
  return {};
}

Status CheckReadable(std::string_view line) {
  if (line.size() > kMaxLineSize) {
    return Fail("a record is larger than the limit of {}", FormatSize(kMaxLineSize));
  }
  if (line.size() <= kRecordLimits.values || ParseRecord(line)) return {};
  return Fail("a record has more than the limit of {} values", kRecordLimits.values);
}

Result<Json> ParseRecord(std::string_view line, std::span<const std::string_view> unwanted) {
  RecordBuilder builder(unwanted);
  CORDON_TRY(ReadJson(line, kRecordLimits, builder));
  Json record = builder.Release();
  const auto version = IntegerMember(record, "v");
  if (!version) return Fail("not a journal record");
  if (version != kFormatVersion) {
    return Fail("a record in format {}, which needs a newer Cordon", *version);
  }
  return record;
}

}  // namespace cordon::journal
