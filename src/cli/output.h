#pragma once

#include <string_view>

#include "cordon/base/json.h"

// Standard output. Whatever a worker or a repository wrote must pass through Printable first.
namespace cordon::cli {

void Print(std::string_view text);
void PrintLine(std::string_view text);
void PrintJsonLine(const Json& value);

// To standard error, after all that was printed before.
void PrintDiagnostic(std::string_view text);

}  // namespace cordon::cli
