#include "cordon/shell/analyze.h"

#include <utility>

#include "budget.h"
#include "findings.h"
#include "interpreter.h"

namespace cordon::shell {

Result<Analysis> Analyze(std::string_view line) {
  if (line.size() > kMaxLineSize) {
    return Fail("the command is longer than {} MiB; save it as a script", kMaxLineSize >> 20);
  }
  Budget budget(line.size());
  Findings findings(budget);
  Interpreter interpreter(budget, findings);
  // As an argument the line ends at a NUL, and from a pipe bash drops it. Both readings are listed.
  if (const std::size_t nul = line.find('\0'); nul != std::string_view::npos) {
    findings.AddUnknown("what the shell makes of the NUL byte after '{}'", line.substr(0, nul));
    std::string joined(line);
    std::erase(joined, '\0');
    interpreter.RunLine(budget.Keep(std::move(joined)));
    line = line.substr(0, nul);
  }
  interpreter.RunLine(line);
  CORDON_TRY(Status(budget.status()));
  return std::move(findings).Finish();
}

}  // namespace cordon::shell
