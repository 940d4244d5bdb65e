#include "walk.h"

#include <algorithm>
#include <climits>

#include "cordon/base/text.h"

namespace cordon::worktree {
namespace {

// Leaves room for one more name, and for the files of a git directory.
constexpr std::size_t kMaxDirectoryPath = PATH_MAX - (2 * NAME_MAX);

bool IsNamed(std::string_view name, std::string_view expected) {
  return name.size() == expected.size() && AsciiLower(name) == AsciiLower(expected);
}

// As git decides it, in any directory where it is run.
bool LooksLikeGitDirectory(const std::vector<DirectoryEntry>& entries) {
  const auto has = [&](std::string_view name) {
    return std::ranges::any_of(entries,
                               [&](const auto& entry) { return IsNamed(entry.name, name); });
  };
  return has("HEAD") && (has("commondir") || (has("objects") && has("refs")));
}

class Walker {
 public:
  Walker(Tree& tree, const Manifest& manifest, const Protection& protection)
      : tree_(tree), manifest_(manifest), protection_(protection) {}

  Result<Findings> Run() {
    for (const std::string& path : manifest_.bounds.writable) {
      const std::optional<Stamp> stamp = tree_.Stat(path);
      if (stamp && S_ISDIR(stamp->mode)) {
        pending_.push_back(path);
      } else if (stamp && protection_.IsProtected(path, stamp->mode)) {
        found_.files.insert(path);
      }
    }
    while (!pending_.empty()) {
      const std::string path = std::move(pending_.back());
      pending_.pop_back();
      CORDON_TRY(Visit(path));
    }
    return std::move(found_);
  }

 private:
  Status Visit(const std::string& path) {
    if (protection_.IsHidden(path)) return {};
    if (path.size() > kMaxDirectoryPath) {
      found_.too_deep.push_back(path);
      return {};
    }
    const auto directory = tree_.OpenDirectory(path);
    if (!directory) {
      // What stays closed to Cordon belongs to another user, and was closed to the worker too.
      const bool passable = IsAbsence(directory.error()) || directory.error().code == EACCES;
      return passable ? Status() : Failure(directory.error());
    }
    const Stamp stamp = StampOf(directory->get());
    if (IsServedGitDirectory(path, stamp)) return {};

    const auto& known = manifest_.inventory.directories;
    const auto then = known.find(path);
    if (then != known.end() && IsUntouched(then->second.stamp, stamp, manifest_.inventory)) {
      Descend(path, then->second);
    } else if (const auto entries = ListDirectory(directory->get())) {
      Descend(path, found_.directories[path] = Examine(path, stamp, *entries));
    } else if (!IsAbsence(entries.error())) {
      return Failure(entries.error());
    }
    return {};
  }

  // The worker saw its private directory in place of this one.
  bool IsServedGitDirectory(const std::string& path, const Stamp& stamp) const {
    return path.ends_with(".git") &&
           std::ranges::any_of(manifest_.checkouts, [&](const Checkout& checkout) {
             return checkout.inode == stamp.inode && IsWithin(checkout.git_directory, tree_.path());
           });
  }

  KnownDirectory Examine(const std::string& path, const Stamp& stamp,
                         const std::vector<DirectoryEntry>& entries) {
    KnownDirectory directory{
        .stamp = stamp,
        .is_git_directory = IsNamed(NameOf(path), ".git") || LooksLikeGitDirectory(entries)};
    const bool notable = std::ranges::any_of(
        Split(path, '/'), [&](std::string_view name) { return protection_.IsNotable(name); });
    for (const auto& [name, type] : entries) {
      if (type == FileType::kDirectory) {
        directory.subdirectories.push_back(name);
        continue;
      }
      const bool is_link = type == FileType::kLink;
      // Git writes its logs and messages through links, to wherever they lead, and waits on FIFOs.
      const bool steers_git = IsNamed(name, ".git") ||
                              (type != FileType::kRegular && IsInDotGit(path)) ||
                              (type == FileType::kOther && name.starts_with(".git"));
      if (steers_git || ((notable || protection_.IsNotable(name)) &&
                         protection_.IsProtected(Below(path, name), is_link ? S_IFLNK : S_IFREG))) {
        found_.files.insert(Below(path, name));
      }
    }
    return directory;
  }

  void Descend(const std::string& path, const KnownDirectory& directory) {
    if (directory.is_git_directory) found_.git_directories.insert(path);
    for (const std::string& name : directory.subdirectories) pending_.push_back(Below(path, name));
  }

  Tree& tree_;
  const Manifest& manifest_;
  const Protection& protection_;
  std::vector<std::string> pending_;
  Findings found_;
};

}  // namespace

bool IsUntouched(const Stamp& then, const Stamp& now, const Inventory& inventory) {
  constexpr std::int64_t kSecond = 1'000'000'000;
  // A file system keeps times either to the kernel's tick or to a second or two.
  const std::int64_t margin = then.changed % kSecond == 0 ? 3 * kSecond : kSecond / 20;
  return then == now && then.changed < inventory.taken - margin;
}

bool IsInDotGit(std::string_view path) {
  return std::ranges::any_of(Split(path, '/'), [](auto name) { return IsNamed(name, ".git"); });
}

Result<Findings> Walk(Tree& tree, const Manifest& manifest, const Protection& protection) {
  return Walker(tree, manifest, protection).Run();
}

}  // namespace cordon::worktree
