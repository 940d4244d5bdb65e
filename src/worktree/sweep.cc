#include "sweep.h"

#include <algorithm>
#include <ranges>

#include "set_aside.h"

namespace cordon::worktree {
namespace {

// What a checkout with core.autocrlf or eol=crlf makes of a blob.
std::string WithCrlf(std::string_view text) {
  std::string converted;
  for (const char c : text) {
    if (c == '\n' && !converted.ends_with('\r')) converted += '\r';
    converted += c;
  }
  return converted;
}

bool HasPrecedent(Tree& tree, const Suspect& suspect, const Precedent& precedent) {
  return std::ranges::any_of(precedent.accepted, [&](const CommittedFile& file) {
    if (!suspect.now || file.mode == 0) return !suspect.now && file.mode == 0;
    return Holds(tree, suspect.path, file.mode, file.content) ||
           (S_ISREG(file.mode) && Holds(tree, suspect.path, file.mode, WithCrlf(file.content)));
  });
}

// `rm -rf node_modules` takes protected names with it, and nobody wants those back. Nor does a
// submodule that was emptied want its `.git`.
bool WentWithItsDirectory(Tree& tree, const std::string& path, const Protection& protection) {
  if (NameOf(path) == ".git") {
    return tree.List(ParentOf(path)).value_or(std::vector<DirectoryEntry>()).empty();
  }
  std::string outermost = path;
  while (!ParentOf(outermost).empty() && !tree.OpenDirectory(ParentOf(outermost))) {
    outermost = ParentOf(outermost);
  }
  return outermost != path && !protection.IsNotable(NameOf(outermost));
}

std::optional<CommittedFile> RightfulFile(const std::string& path, const Precedent& precedent,
                                          const Inventory& inventory) {
  if (precedent.expected) return precedent.expected->mode == 0 ? std::nullopt : precedent.expected;
  const auto saved = inventory.files.find(path);
  if (saved == inventory.files.end() || !IsWhole(saved->second)) return std::nullopt;
  return CommittedFile{saved->second.stamp.mode, saved->second.content};
}

Status Shelve(Tree& tree, const std::string& path, const Store& store, Report& report) {
  const Path place = CORDON_TRY(SetAside(tree, path, store));
  Refusal refusal = RefuseProtected(path);
  refusal.reason += ", and it changed during the run";
  report.Deny({{"path", path}, {"set_aside", place.native()}}, refusal);
  report.SetAside({path, place, refusal.reason, refusal.remedy});
  return {};
}

Status PutBack(Tree& tree, const std::string& path, const CommittedFile& file, const Store& store,
               Report& report) {
  for (std::string above = ParentOf(path); !above.empty(); above = ParentOf(above)) {
    const std::optional<Stamp> stamp = tree.Stat(above);
    if (stamp && !S_ISDIR(stamp->mode)) CORDON_TRY(Shelve(tree, above, store, report));
  }
  return tree.Create(path, file.mode, file.content);
}

}  // namespace

void Sweep(Tree& tree, const std::vector<Suspect>& suspects, const Precedents& precedents,
           const Manifest& manifest, const Protection& protection, const Store& store,
           Report& report) {
  const Precedent none;
  std::vector<std::pair<const Suspect*, const Precedent*>> vacant;
  // A directory goes after what is in it.
  for (const Suspect& suspect : std::views::reverse(suspects)) {
    const auto found = precedents.find(suspect.path);
    const Precedent& precedent = found == precedents.end() ? none : found->second;
    if (HasPrecedent(tree, suspect, precedent)) continue;
    if (suspect.now ? report.Check(Shelve(tree, suspect.path, store, report))
                    : precedent.tracked || !WentWithItsDirectory(tree, suspect.path, protection)) {
      vacant.emplace_back(&suspect, &precedent);
    }
  }
  for (const auto& [suspect, precedent] : std::views::reverse(vacant)) {
    const auto file = RightfulFile(suspect->path, *precedent, manifest.inventory);
    if (!file || !report.Check(PutBack(tree, suspect->path, *file, store, report)) ||
        suspect->now) {
      continue;
    }
    Refusal refusal = RefuseProtected(suspect->path);
    refusal.reason += ", so it was put back after being deleted";
    report.Deny({{"path", suspect->path}}, refusal);
  }
}

}  // namespace cordon::worktree
