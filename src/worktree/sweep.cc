#include "sweep.h"

#include <algorithm>
#include <cstdio>
#include <ranges>

#include "set_aside.h"
#include "walk.h"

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
  CORDON_TRY(ClearTheWay(tree, path, store, report));
  return tree.Create(path, file.mode, file.content);
}

Status ReplaceWithCopy(Tree& tree, const std::string& path, const Stamp& stamp) {
  const std::string content = CORDON_TRY(tree.Read(path, stamp.size));
  const Fd parent = CORDON_TRY(tree.OpenDirectoryToChange(ParentOf(path)));
  const std::string draft = fmt::format("cordon-copy-{}", stamp.inode);
  CORDON_TRY(tree.Create(Below(ParentOf(path), draft), stamp.mode, content));
  if (::renameat(parent.get(), draft.c_str(), parent.get(), NameOf(path).c_str()) != 0) {
    return FailErrno("cannot replace {}", path);
  }
  return {};
}

// When a committed version takes the place of the user's uncommitted one, the inventory holds the
// last copy.
Status SaveDisplaced(const std::string& path, const Precedent& precedent,
                     const Inventory& inventory, const Store& store, Report& report) {
  const auto saved = inventory.files.find(path);
  if (saved == inventory.files.end() || !IsWhole(saved->second)) return {};
  const std::string& content = saved->second.content;
  if (std::ranges::any_of(precedent.accepted, [&](const CommittedFile& file) {
        return file.content == content || WithCrlf(file.content) == content;
      })) {
    return {};
  }
  const Path place = CORDON_TRY(SaveAside(path, saved->second, store));
  report.SetAside(
      {path, place, "your uncommitted version, which a committed one replaced during the run"});
  return {};
}

Status MoveBack(Tree& tree, const std::string& directory, const std::string& path, Report& report) {
  const std::string name = NameOf(path);
  const Fd from = CORDON_TRY(tree.OpenDirectoryToChange(directory));
  const Fd to = CORDON_TRY(tree.MakeDirectory(ParentOf(path)));
  if (::renameat(from.get(), name.c_str(), to.get(), name.c_str()) != 0) {
    return FailErrno("cannot move the hidden {} back from {}", path, directory);
  }
  report.Deny(
      {{"path", path}},
      {"hidden-path", fmt::format("{} is hidden, so it was moved back from {}", path, directory)});
  return {};
}

}  // namespace

Status ClearTheWay(Tree& tree, const std::string& path, const Store& store, Report& report) {
  for (std::string part = path; !part.empty(); part = ParentOf(part)) {
    const std::optional<Stamp> stamp = tree.Stat(part);
    if (stamp && (part == path || !S_ISDIR(stamp->mode))) return Shelve(tree, part, store, report);
  }
  return {};
}

Status ReturnHidden(Tree& tree, const Manifest& manifest, const Protection& protection,
                    const Store& store, Report& report) {
  for (const auto& [path, inode] : manifest.inventory.hidden) {
    // The host may replace the file itself, which is no doing of the worker's.
    const auto parent = manifest.inventory.directories.find(ParentOf(path));
    if (parent == manifest.inventory.directories.end() ||
        tree.Stat(parent->first).value_or(Stamp()).inode == parent->second.stamp.inode ||
        tree.Stat(path).value_or(Stamp()).inode == inode) {
      continue;
    }
    CORDON_TRY(ClearTheWay(tree, path, store, report));
    const Findings found = CORDON_TRY(Walk(tree, manifest, protection));
    for (const auto& [directory, known] : found.directories) {
      if (known.stamp.inode == parent->second.stamp.inode &&
          tree.Stat(Below(directory, NameOf(path)))) {
        CORDON_TRY(MoveBack(tree, directory, path, report));
      }
    }
  }
  return {};
}

void BreakLinks(Tree& tree, const std::vector<std::string>& paths, const Store& store,
                Report& report) {
  std::uint64_t room = 256 << 20;  // links cost a worker nothing, and copies fill the disk
  for (const std::string& path : paths) {
    const Stamp stamp = tree.Stat(path).value_or(Stamp());
    if (stamp.links < 2) continue;
    if (stamp.size <= room && ReplaceWithCopy(tree, path, stamp)) {
      room -= stamp.size;
    } else {
      report.Check(Shelve(tree, path, store, report));
    }
  }
}

void Sweep(Tree& tree, const std::vector<Suspect>& suspects, const Precedents& precedents,
           const Manifest& manifest, const Protection& protection, const Store& store,
           Report& report) {
  const Precedent none;
  std::vector<std::pair<const Suspect*, const Precedent*>> vacant;
  // A directory goes after what is in it.
  for (const Suspect& suspect : std::views::reverse(suspects)) {
    const auto found = precedents.find(suspect.path);
    const Precedent& precedent = found == precedents.end() ? none : found->second;
    const bool stays = HasPrecedent(tree, suspect, precedent);
    if (stays || precedent.expected) {
      report.Check(SaveDisplaced(suspect.path, precedent, manifest.inventory, store, report));
    }
    if (stays) continue;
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
