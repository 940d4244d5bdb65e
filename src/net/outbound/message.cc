#include "outbound/message.h"

#include <algorithm>

#include <fmt/format.h>

namespace cordon::net {

std::string_view FieldValue(const Fields& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, &Fields::value_type::first);
  return found == fields.end() ? std::string_view() : found->second;
}

Result<std::string> FormatHead(std::string_view start_line, const Fields& fields) {
  std::string head = fmt::format("{}\r\n", start_line);
  for (const auto& [name, value] : fields) {
    const std::string line = fmt::format("{}: {}", name, value);
    if (std::ranges::any_of(line, [](unsigned char c) { return c < ' ' && c != '\t'; })) {
      return Fail("the HTTP field {} holds a control character", name);
    }
    head.append(line).append("\r\n");
  }
  return head + "\r\n";
}

}  // namespace cordon::net
