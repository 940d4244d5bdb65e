#include "patch.h"

#include "cordon/base/text.h"
#include "readings.h"

namespace cordon::harness {

std::vector<shell::Target> PatchTargets(std::string_view patch) {
  std::vector<shell::Target> targets;
  std::size_t updated = 0;  // where the targets of the last header begin
  for (const std::string_view untrimmed : Split(patch, '\n')) {
    const std::string_view line = TrimUnicode(untrimmed);
    const auto header = [&](std::string_view marker, shell::Use use) {
      if (!line.starts_with(marker)) return;
      updated = targets.size();
      const std::string_view path = line.substr(marker.size());
      AddReadings(path.substr(path.starts_with(' ') ? 1 : 0), use, targets);
    };
    if (line.starts_with("*** Move to:")) {
      for (std::size_t i = updated; i < targets.size(); ++i) targets[i].use = shell::Use::kRemove;
    }
    header("*** Add File:", shell::Use::kWrite);
    header("*** Update File:", shell::Use::kWrite);
    header("*** Move to:", shell::Use::kWrite);
    header("*** Delete File:", shell::Use::kRemove);
  }
  return targets;
}

}  // namespace cordon::harness
