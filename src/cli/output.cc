#include "output.h"

#include <cstdio>

namespace cordon::cli {

// Main checks the stream for errors once, at the end.
void Print(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
}

void PrintLine(std::string_view text) {
  Print(text);
  Print("\n");
}

void PrintDiagnostic(std::string_view text) {
  std::fflush(stdout);
  std::fwrite(text.data(), 1, text.size(), stderr);
}

// Escaping all but ASCII keeps C1 controls and bidirectional overrides from a terminal.
void PrintJsonLine(const Json& value) {
  PrintLine(value.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace));
}

}  // namespace cordon::cli
