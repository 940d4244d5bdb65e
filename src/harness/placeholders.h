#pragma once

#include <string>
#include <string_view>

#include "cordon/base/json.h"

// Filling in {{name}}s from the members of `values`. What is filled in is not looked at again.
namespace cordon::harness {

Result<std::string> FillText(std::string_view text, const Json& values);

// Fills in every key and string. A string that is one placeholder takes the type of its value.
// Since this comes before the document is written out, no value needs escaping.
Result<Json> FillDocument(const Json& document, const Json& values);

}  // namespace cordon::harness
