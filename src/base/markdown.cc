#include "cordon/base/markdown.h"

#include <fmt/core.h>

#include "cordon/base/text.h"

namespace cordon {

std::string Markdown(std::string_view text) {
  const std::string printable = Printable(text, Newlines::kKeep);
  const std::string_view all = printable;
  std::string escaped;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const char c = all[i];
    // Addresses and mentions become links after escapes are undone, but not across a comment.
    const bool links = c == '@' || (c == ':' && all.substr(i).starts_with("://")) ||
                       (c == '.' && i >= 3 && AsciiLower(all.substr(i - 3, 3)) == "www");
    if (links) {
      escaped += fmt::format("<!---->{}<!---->", c);
    } else if (c == '\n') {
      escaped += "<br>";
    } else if (c == '<' || c == '>' || c == '&') {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      if (std::string_view("\\`*_[]()|~$#").find(c) != std::string_view::npos) escaped += '\\';
      escaped += c;
    }
  }
  return escaped;
}

}  // namespace cordon
