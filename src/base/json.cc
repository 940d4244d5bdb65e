#include "cordon/base/json.h"

namespace cordon {
namespace {

// A value takes up to thirty times the memory of its text, so their number is bounded too.
constexpr int kMaxJsonValues = 1'000'000;

// The parser's own callback could watch the depth, but it makes long arrays of objects quadratic.
Status CheckShape(std::string_view text, int max_depth) {
  int depth = 0;
  int values = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (in_string) {
      if (c == '\\') ++i;
      if (c == '"') in_string = false;
    } else if (c == '"') {
      in_string = true;
    } else if (c == '[' || c == '{') {
      if (++depth > max_depth) return Fail("JSON nested deeper than {} levels", max_depth);
      ++values;
    } else if (c == ']' || c == '}') {
      --depth;
    } else if (c == ',' && ++values > kMaxJsonValues) {
      return Fail("JSON with more than {} values", kMaxJsonValues);
    }
  }
  return {};
}

}  // namespace

Result<Json> ParseJson(std::string_view text, int max_depth) {
  CORDON_TRY(CheckShape(text, max_depth));
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    // The library's own message quotes the input, which may be huge or secret.
    return Fail("not valid JSON at byte {}", error.byte);
  } catch (const Json::out_of_range&) {
    return Fail("JSON with a number out of range");
  }
}

std::string Dump(const Json& value, int indent) {
  return value.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

const Json& Member(const Json& object, std::string_view key) {
  static const Json kNull;
  const auto found = object.find(key);
  return found == object.end() ? kNull : *found;
}

std::string_view StringMember(const Json& object, std::string_view key) {
  const auto* text = Member(object, key).get_ptr<const Json::string_t*>();
  return text == nullptr ? std::string_view() : *text;
}

std::optional<std::int64_t> IntegerMember(const Json& object, std::string_view key) {
  const Json& value = Member(object, key);
  if (!value.is_number_integer()) return std::nullopt;
  return value.get<std::int64_t>();
}

}  // namespace cordon
