#include "placeholders.h"

#include <fmt/format.h>

namespace cordon::harness {
namespace {

// The name of the placeholder that `text` starts with, if it does.
std::string_view LeadingPlaceholder(std::string_view text) {
  if (!text.starts_with("{{")) return {};
  const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", 2);
  if (end == std::string_view::npos || !text.substr(end).starts_with("}}")) return {};
  return text.substr(2, end - 2);
}

constexpr std::size_t kBraces = std::string_view("{{}}").size();

Result<Json> ValueOfPlaceholder(std::string_view name, const Json& values) {
  if (const Json& value = Member(values, name); !value.is_null()) return value;
  if (name == "model") return Fail("this harness has no default model: name one with --model");
  return Fail("the profile's [harness] uses {{{{{}}}}}, which means nothing there", name);
}

}  // namespace

Result<std::string> FillText(std::string_view text, const Json& values) {
  std::string filled;
  while (!text.empty()) {
    const std::string_view name = LeadingPlaceholder(text);
    if (name.empty()) {
      filled += text.front();
      text.remove_prefix(1);
      continue;
    }
    const Json value = CORDON_TRY(ValueOfPlaceholder(name, values));
    filled += value.is_string() ? value.get<std::string>() : Dump(value);
    text.remove_prefix(name.size() + kBraces);
  }
  return filled;
}

Result<Json> FillDocument(const Json& document, const Json& values) {
  if (const auto* text = document.get_ptr<const std::string*>()) {
    const std::string_view name = LeadingPlaceholder(*text);
    if (!name.empty() && name.size() + kBraces == text->size()) {
      return ValueOfPlaceholder(name, values);
    }
    return Json(CORDON_TRY(FillText(*text, values)));
  }
  if (document.is_primitive()) return document;
  Json filled(document.type());
  for (const auto& member : document.items()) {
    Json value = CORDON_TRY(FillDocument(member.value(), values));
    if (document.is_array()) {
      filled.push_back(std::move(value));
    } else {
      filled[CORDON_TRY(FillText(member.key(), values))] = std::move(value);
    }
  }
  return filled;
}

}  // namespace cordon::harness
