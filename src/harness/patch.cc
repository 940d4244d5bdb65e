#include "patch.h"

#include <array>
#include <string>

#include "cordon/base/file.h"
#include "cordon/base/text.h"

namespace cordon::harness {
namespace {

// Codex trims a header of everything that Unicode calls white space, so ".envrc\u00a0" is ".envrc".
constexpr auto kUnicodeSpaces = std::to_array<std::string_view>(
    {" ",      "\t",     "\r",     "\v",     "\f",     "\u0085", "\u00a0", "\u1680",
     "\u2000", "\u2001", "\u2002", "\u2003", "\u2004", "\u2005", "\u2006", "\u2007",
     "\u2008", "\u2009", "\u200a", "\u2028", "\u2029", "\u202f", "\u205f", "\u3000"});

std::string_view TrimUnicode(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kUnicodeSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

// Those that apply patches differ over spaces before a path, and over whether ".." is resolved
// before links or after. Every reading is a target.
void AddReadings(std::string_view written, shell::Use use, std::vector<shell::Target>& targets) {
  const std::size_t first = targets.size();
  const auto add = [&](std::string path) {
    if (path.starts_with('~')) path.insert(0, "./");  // no shell expands it
    for (std::size_t i = first; i < targets.size(); ++i) {
      if (targets[i].path == path) return;
    }
    targets.push_back({.path = std::move(path), .use = use});
  };
  if (written.starts_with(' ')) written.remove_prefix(1);
  for (const std::string_view path : {written, TrimUnicode(written)}) {
    add(std::string(path));
    if (path.find("/..") != std::string_view::npos) add(Path(path).lexically_normal());
  }
}

}  // namespace

std::vector<shell::Target> PatchTargets(std::string_view patch) {
  std::vector<shell::Target> targets;
  std::size_t updated = 0;  // where the targets of the last header begin
  for (const std::string_view untrimmed : Split(patch, '\n')) {
    const std::string_view line = TrimUnicode(untrimmed);
    const auto header = [&](std::string_view marker, shell::Use use) {
      if (!line.starts_with(marker)) return;
      updated = targets.size();
      AddReadings(line.substr(marker.size()), use, targets);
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
