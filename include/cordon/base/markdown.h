#pragma once

#include <string>
#include <string_view>

namespace cordon {

// Text that GitHub-flavoured Markdown shows as it is, also in a table's cell. Only inline syntax is
// escaped, so the result must not begin a line.
std::string Markdown(std::string_view text);

}  // namespace cordon
