#pragma once

#include <span>
#include <string_view>

namespace cordon::profile {

// The candidate that the fewest slips of the finger turn into `word`; empty if there are none.
std::string_view Nearest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace cordon::profile
