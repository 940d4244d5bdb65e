// toml++ asserts things that malformed input can make false, and under NDEBUG it assumes them. The
// code after each such assertion reports the error properly.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#define TOML_ENABLE_FORMATTERS 0
#include <cmath>

#include <toml++/toml.h>

#include "document.h"

namespace cordon::profile {
namespace {

constexpr int kMaxTomlDepth = 32;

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
