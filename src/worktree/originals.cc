#include "originals.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <span>
#include <utility>

#include "cordon/base/names.h"
#include "git.h"
#include "protection.h"

namespace cordon::worktree {
namespace {

constexpr std::uint64_t kMaxCopiedBytes = 256 << 20;
constexpr std::size_t kMaxCopiedFiles = 2000;
constexpr std::size_t kMaxEntriesOfADirectory = 500;

// In the list, this stands where a file that was not copied has its fingerprint.
constexpr std::string_view kCopied = "copied";

// A file, or a whole directory that is too large to look into.
struct Unheld {
  std::string path;
  Stamp stamp;
  bool copied = false;
};

// Of a directory, only the loss of the whole is noticed.
std::string FingerprintOf(const Stamp& stamp) {
  return S_ISDIR(stamp.mode) ? "directory" : fmt::format("{} {}", stamp.size, stamp.changed);
}

bool IsCompiled(std::string_view name) {
  return std::ranges::any_of(Names(".o", ".a", ".so", ".pyc", ".class"),
                             [&](std::string_view suffix) { return name.ends_with(suffix); });
}

bool IsMadeByATool(std::string_view name, const std::vector<DirectoryEntry>& entries) {
  constexpr auto kMarkers = Names("CACHEDIR.TAG", "CMakeCache.txt", "pyvenv.cfg");
  return name == "node_modules" || std::ranges::any_of(entries, [&](const DirectoryEntry& entry) {
           return std::ranges::count(kMarkers, entry.name) > 0;
         });
}

// The regular files at or below `top` that are worth a copy. Nothing if there are too many.
std::optional<std::vector<Unheld>> FilesAtRisk(Tree& tree, const std::string& top,
                                               const Protection& protection) {
  std::vector<Unheld> files;
  std::size_t seen = 0;
  for (std::vector<std::string> pending = {top}; !pending.empty();) {
    const std::string path = std::move(pending.back());
    pending.pop_back();
    if (protection.IsHidden(path)) continue;
    const Stamp stamp = tree.Stat(path).value_or(Stamp());
    if (S_ISREG(stamp.mode) && protection.IsWritable(path) && !IsCompiled(path)) {
      files.push_back({path, stamp});
    }
    if (!S_ISDIR(stamp.mode)) continue;
    const auto entries = tree.List(path);
    if (!entries || IsMadeByATool(NameOf(path), *entries)) continue;
    seen += entries->size();
    if (seen > kMaxEntriesOfADirectory) return std::nullopt;
    for (const DirectoryEntry& entry : *entries) pending.push_back(Below(path, entry.name));
  }
  return files;
}

// The journal needs that disk too.
std::uint64_t RoomForCopies(const Store& store) {
  std::error_code error;
  const std::uint64_t available = std::filesystem::space(store.directory, error).available;
  return error ? 0 : std::min(kMaxCopiedBytes, available / 4);
}

Status CopyOriginal(Tree& tree, const std::string& path, const Store& store) {
  const Fd source = CORDON_TRY(tree.OpenFile(path));
  const Path copy = store.originals / path;
  CORDON_TRY(MakeDirectories(copy.parent_path()));
  return CopyFile(source.get(), copy);
}

// With the directories that this leaves empty.
void DropCopy(const std::string& path, const Store& store) {
  ::unlink((store.originals / path).c_str());
  for (std::string above = path; !above.empty();) {
    above = ParentOf(above);
    if (::rmdir((store.originals / above).c_str()) != 0) return;
  }
}

// Small files first, since those are the ones that people write.
void CopyWhatFits(Tree& tree, std::vector<Unheld>& files, const Store& store) {
  std::ranges::stable_sort(files, {}, [](const Unheld& file) {
    return std::pair(S_ISDIR(file.stamp.mode), file.stamp.size);
  });
  std::uint64_t room = RoomForCopies(store);
  for (Unheld& file : std::span(files).first(std::min(files.size(), kMaxCopiedFiles))) {
    if (S_ISDIR(file.stamp.mode) || file.stamp.size > room) return;
    room -= file.stamp.size;
    file.copied = CopyOriginal(tree, file.path, store).has_value();
    if (!file.copied) DropCopy(file.path, store);
  }
}

// By content, since a database is written through a mapping, and a build writes the same again.
bool IsSameAsCopy(Tree& tree, const std::string& path, const Path& copy) {
  const Result<Fd> one = tree.OpenFile(path);
  const Result<Fd> other = Open(copy, O_RDONLY);
  if (!one || !other) return false;
  std::array<char, 65536> ours{};
  std::array<char, 65536> theirs{};
  while (true) {
    const ssize_t count = ::read(one->get(), ours.data(), ours.size());
    if (count < 0 || ::read(other->get(), theirs.data(), theirs.size()) != count) return false;
    if (count == 0) return true;
    if (!std::ranges::equal(std::span(ours).first(count), std::span(theirs).first(count))) {
      return false;
    }
  }
}

}  // namespace

Status SaveOriginals(const std::vector<std::string>& paths, const Manifest& manifest,
                     const Store& store) {
  if (paths.empty()) return {};
  Tree tree = CORDON_TRY(Tree::At(manifest.root));
  const Protection protection = CORDON_TRY(Protection::Compile(manifest.bounds));
  std::vector<Unheld> files;
  for (const std::string& path : paths) {
    if (auto found = FilesAtRisk(tree, path, protection)) {
      std::ranges::move(*found, std::back_inserter(files));
    } else {
      files.push_back({path, tree.Stat(path).value_or(Stamp())});
    }
  }
  CopyWhatFits(tree, files, store);
  std::string list;
  for (const auto& [path, stamp, copied] : files) {
    list.append(path).push_back('\0');
    list.append(copied ? std::string(kCopied) : FingerprintOf(stamp)).push_back('\0');
  }
  return ReplaceFile(store.unheld(), list);
}

Status ReportOriginals(Tree& tree, const Store& store, Report& report) {
  const auto list = ReadFile(store.unheld(), std::numeric_limits<std::size_t>::max());
  if (!list) return list.error().code == ENOENT ? Status() : Failure(list.error());
  const std::vector<std::string_view> fields = RecordsOf(*list, '\0');
  for (std::size_t i = 0; i < fields.size() / 2; ++i) {
    const std::string path(fields[2 * i]);
    const std::string_view then = fields[(2 * i) + 1];
    const std::optional<Stamp> now = tree.Stat(path);
    const Path copy = store.originals / path;
    if (then != kCopied) {
      if (!now || FingerprintOf(*now) != then) report.Original({path, !now});
    } else if (IsSameAsCopy(tree, path, copy)) {
      DropCopy(path, store);
    } else if (::access(copy.c_str(), F_OK) == 0) {  // unless an earlier landing dropped it
      report.Original({path, !now, copy});
    }
  }
  return {};
}

}  // namespace cordon::worktree
