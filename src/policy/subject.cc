#include "subject.h"

#include "cordon/base/sha256.h"
#include "cordon/base/text.h"

namespace cordon::policy {

Subject::Subject(const Event& examined, const Scope& scope, const State& current)
    : event(&examined), state(&current) {
  commands.reserve(examined.commands.size());
  for (const auto& command : examined.commands) commands.push_back(Join(command.words, " "));
  locations.reserve(examined.paths.size());
  for (const PathFact& fact : examined.paths) locations.emplace_back(fact, scope);
}

std::string Fingerprint(const Event& event) {
  constexpr std::size_t kDigits = 16;
  Json input = event.input;
  // Models word this afresh each time, and it changes nothing.
  if (event.action == Action::kShell && input.is_object()) input.erase("description");
  return Sha256Hex(event.tool + Dump(input)).substr(0, kDigits);
}

}  // namespace cordon::policy
