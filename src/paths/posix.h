#pragma once

#include <string>
#include <string_view>

#include "cordon/paths/normalize.h"

namespace cordon::paths {

// Walks an absolute path as the kernel would, and on through names that do not exist yet. Fills
// `path`, `problem` and `descriptor`.
Normal ResolvePosix(std::string_view absolute, const View* view, LastLink last_link);

Normal NormalizePosix(std::string_view spelling, const Context& context, LastLink last_link);

}  // namespace cordon::paths
