#pragma once

#include <optional>
#include <vector>

#include "budget.h"
#include "field.h"

namespace cordon::shell {

// The words that {a,b} and {1..3} make of a word. Nothing if they are too many to list, or if what
// bash makes of them is not plain.
std::optional<std::vector<Pieces>> ExpandBraces(const Pieces& word, Budget& budget);

}  // namespace cordon::shell
