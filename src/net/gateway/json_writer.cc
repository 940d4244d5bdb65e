#include <algorithm>
#include <array>

#include "gateway/json_escapes.h"
#include "gateway/json_text.h"

namespace cordon::net {
namespace {

char* WriteEscape(char* out, std::uint8_t byte) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  *out++ = '\\';
  if (kLetterOfByte[byte] != 0) {
    *out++ = kLetterOfByte[byte];
    return out;
  }
  const std::array code = {'u', '0', '0', kHexDigits[byte / 16], kHexDigits[byte % 16]};
  return std::ranges::copy(code, out).out;
}

void AppendQuoted(std::string& text, std::string_view content) {
  constexpr std::size_t kBlock = 2048;
  std::array<char, (6 * kBlock) + sizeof(Word)> escaped;
  text += '"';
  while (!content.empty()) {
    const std::size_t size = std::min(content.size(), kBlock);
    const char* in = content.data();
    const char* const end = in + size;
    char* out = escaped.data();
    for (CopyPlainBytes(in, end, out, 0); in != end; CopyPlainBytes(in, end, out, 0)) {
      out = WriteEscape(out, static_cast<std::uint8_t>(*in++));
    }
    text.append(escaped.data(), static_cast<std::size_t>(out - escaped.data()));
    content.remove_prefix(size);
  }
  text += '"';
}

void AppendReal(std::string& text, double real) {
  const std::string shortest = fmt::format("{}", real);
  text += shortest;
  if (shortest.find_first_of(".e") == std::string::npos) text += ".0";
}

}  // namespace

void AppendSerialized(std::string& text, const Node& node, ItemPlaces* places) {
  if (const auto* content = node.if_string()) {
    AppendQuoted(text, *content);
  } else if (const auto* object = node.if_object()) {
    text += '{';
    for (const auto& member : *object) {
      if (&member != object->begin()) text += ',';
      AppendQuoted(text, member.key());
      text += ':';
      AppendSerialized(text, member.value(), places);
    }
    text += '}';
  } else if (const auto* list = node.if_array()) {
    text += '[';
    for (const Node& item : *list) {
      if (&item != list->begin()) text += ',';
      const std::size_t from = text.size();
      AppendSerialized(text, item);
      if (places != nullptr && places->list == &node)
        places->ranges.emplace_back(from, text.size());
    }
    text += ']';
  } else if (node.is_double()) {
    AppendReal(text, node.get_double());
  } else if (node.is_number()) {
    text += node.is_int64() ? std::to_string(node.get_int64()) : std::to_string(node.get_uint64());
  } else if (node.is_bool()) {
    text += node.get_bool() ? "true" : "false";
  } else {
    text += "null";
  }
}

std::string Serialize(const Node& node) {
  std::string text;
  AppendSerialized(text, node);
  return text;
}

}  // namespace cordon::net
