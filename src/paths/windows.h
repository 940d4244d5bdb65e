#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cordon/paths/normalize.h"

namespace cordon::paths {

Normal NormalizeWindows(std::string_view spelling, const Context& context, LastLink last_link);

// Where the view shows a Windows path that is in normal form, if it does.
std::optional<std::string> WindowsPathInView(std::string_view path, const Context& context);

}  // namespace cordon::paths
