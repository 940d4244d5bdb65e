#include "cordon/profile/format.h"

#include <algorithm>
#include <vector>

#include "cordon/base/text.h"

namespace cordon::profile {
namespace {

constexpr std::size_t kLineWidth = 100;

// TOML's strings, numbers and truth values can be written as JSON's are, but for DEL.
std::string FormatScalar(const Json& value) {
  std::string text;
  for (const char c : Dump(value)) text += c == '\x7f' ? "\\u007f" : std::string(1, c);
  return text;
}

std::string FormatKey(const std::string& key) {
  const bool bare =
      !key.empty() && AsciiLower(key).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") ==
                          std::string::npos;
  return bare ? key : FormatScalar(key);
}

std::string FormatInline(const Json& value) {
  if (value.is_primitive()) return FormatScalar(value);
  std::vector<std::string> parts;
  for (const auto& [key, part] : value.items()) {
    parts.push_back((value.is_object() ? FormatKey(key) + " = " : "") + FormatInline(part));
  }
  return value.is_object() ? "{" + Join(parts, ", ") + "}" : "[" + Join(parts, ", ") + "]";
}

bool IsListOfTables(const Json& value) {
  return value.is_array() && !value.empty() && std::ranges::all_of(value, &Json::is_object);
}

void AppendTable(const Json& table, const std::string& name, std::string& out) {
  std::string headed;
  for (const auto& [key, value] : table.items()) {
    const std::string path = (name.empty() ? "" : name + ".") + FormatKey(key);
    const std::string line = FormatKey(key) + " = " + FormatInline(value);
    const bool fits = !name.empty() && line.size() <= kLineWidth;
    if (value.is_object() && !fits) {
      headed += fmt::format("\n[{}]\n", path);
      AppendTable(value, path, headed);
    } else if (IsListOfTables(value) && name.empty()) {
      for (const Json& item : value) {
        headed += fmt::format("\n[[{}]]\n", path);
        AppendTable(item, path, headed);
      }
    } else if (value.is_array() && !fits) {
      out += FormatKey(key) + " = [\n";
      for (const Json& item : value) out += fmt::format("  {},\n", FormatInline(item));
      out += "]\n";
    } else {
      out += line + "\n";
    }
  }
  out += headed;
}

}  // namespace

std::string FormatToml(const Json& resolved) {
  std::string text;
  AppendTable(resolved, "", text);
  return text;
}

}  // namespace cordon::profile
