// toml++ asserts things that malformed input can make false, and under NDEBUG it assumes them. The
// code after each such assertion reports the error properly.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_ENABLE_FORMATTERS 0
#include <algorithm>
#include <cmath>

#include <toml++/toml.h>

#include "document.h"

namespace cordon::profile {
namespace {

constexpr int kMaxTomlDepth = 32;
// A value takes hundreds of bytes once parsed, and can be written in two.
constexpr int kMaxTomlValues = 500'000;

// The size of the string that `text` starts with, quotes included.
std::size_t QuotedSize(std::string_view text) {
  const char quote = text.front();
  const std::string triple(3, quote);
  const std::string_view mark = text.substr(0, text.starts_with(triple) ? 3 : 1);
  std::size_t at = mark.size();
  while (at < text.size() && !text.substr(at).starts_with(mark)) {
    at += quote == '"' && text[at] == '\\' ? 2 : 1;
  }
  // Up to two quotes before the closing three belong to the string.
  return std::min(text.size(), mark.size() == 1 ? at + 1 : text.find_first_not_of(quote, at));
}

// toml++ bounds the nesting of brackets, but recurses once for each dot of a key.
Status CheckTomlShape(std::string_view text, std::string_view file) {
  int dots = 0;
  int values = 0;
  for (std::size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (c == '.' && ++dots > kMaxTomlDepth) {
      return Fail("{}:{}: nested deeper than {} levels", file,
                  1 + std::ranges::count(text.substr(0, at), '\n'), kMaxTomlDepth);
    }
    if (c == '=' || c == ',' || c == '\n') dots = 0;
    if ((c == '=' || c == ',' || c == '[' || c == '.') && ++values > kMaxTomlValues) {
      return Fail("{}: more than {} values", file, kMaxTomlValues);
    }
    if (c == '#') {
      at = text.find('\n', at);
    } else {
      at += c == '"' || c == '\'' ? QuotedSize(text.substr(at)) : 1;
    }
  }
  return {};
}

Status Convert(const toml::node& node, int depth, Json& value, Origin& origin);

Status ConvertTable(const toml::table& table, int depth, Json& value, Origin& origin) {
  value = Json::object();
  origin.children.reserve(table.size());
  for (const auto& [key, member] : table) {
    origin.children.push_back(
        {.file = origin.file, .line = key.source().begin.line, .key = std::string(key.str())});
    Origin& child = origin.children.back();
    CORDON_TRY(Convert(member, depth + 1, value[child.key], child));
  }
  return {};
}

Status ConvertArray(const toml::array& array, int depth, Json& value, Origin& origin) {
  value = Json::array();
  origin.children.reserve(array.size());
  for (const toml::node& item : array) {
    origin.children.push_back({.file = origin.file, .line = item.source().begin.line});
    CORDON_TRY(Convert(item, depth + 1, value.emplace_back(), origin.children.back()));
  }
  return {};
}

Status Convert(const toml::node& node, int depth, Json& value, Origin& origin) {
  if (depth > kMaxTomlDepth) {
    return Fail("{}: nested deeper than {} levels", origin.Place(), kMaxTomlDepth);
  }
  if (const auto* table = node.as_table()) return ConvertTable(*table, depth, value, origin);
  if (const auto* array = node.as_array()) return ConvertArray(*array, depth, value, origin);
  if (const auto* text = node.as_string()) {
    value = text->get();
  } else if (const auto* integer = node.as_integer()) {
    value = integer->get();
  } else if (const auto* flag = node.as_boolean()) {
    value = flag->get();
  } else if (const auto* real = node.as_floating_point()) {
    if (!std::isfinite(real->get())) return Fail("{}: a number must be finite", origin.Place());
    value = real->get();
  } else {
    return Fail("{}: no key takes a date or a time of day; put text in quotes", origin.Place());
  }
  return {};
}

}  // namespace

Result<Document> ParseToml(std::string_view text, std::string_view file) {
  CORDON_TRY(CheckTomlShape(text, file));
  try {
    Document document{.origin = {.file = file}};
    CORDON_TRY(Convert(toml::parse(text), 0, document.value, document.origin));
    return document;
  } catch (const toml::parse_error& error) {
    return Fail("{}:{}: not valid TOML in UTF-8, at column {}: {}", file, error.source().begin.line,
                error.source().begin.column, error.description());
  }
}

}  // namespace cordon::profile
