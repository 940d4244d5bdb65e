#include "walk.h"

#include <algorithm>
#include <climits>
#include <functional>
#include <mutex>

#include "cordon/base/text.h"
#include "cordon/base/visit_all.h"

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

using Paths = std::vector<std::string>;

class Walker {
 public:
  Walker(Tree& tree, const Manifest& manifest, const Protection& protection)
      : tree_(tree), manifest_(manifest), protection_(protection) {}

  Result<Findings> Run() {
    Paths tops;
    for (const std::string& path : manifest_.bounds.writable) {
      const std::optional<Stamp> stamp = tree_.Stat(path);
      if (stamp && S_ISDIR(stamp->mode)) {
        tops.push_back(path);
      } else if (stamp && protection_.IsProtected(path, stamp->mode)) {
        found_.files.insert(path);
      }
    }
    CORDON_TRY(VisitAll(std::move(tops), std::bind_front(&Walker::Visit, this)));
    std::ranges::sort(found_.too_deep);
    return std::move(found_);
  }

 private:
  // Returns the directories below. Runs on several threads at once.
  Result<Paths> Visit(const std::string& path) {
    if (protection_.IsHidden(path)) return {};
    if (path.size() > kMaxDirectoryPath) {
      const std::scoped_lock lock(mutex_);
      found_.too_deep.push_back(path);
      return {};
    }
    const auto directory = tree_.OpenDirectory(path);
    if (!directory) {
      // What stays closed to Cordon belongs to another user, and was closed to the worker too.
      if (IsAbsence(directory.error()) || directory.error().code == EACCES) return {};
      return Failure(directory.error());
    }
    const Stamp stamp = StampOf(directory->get());
    if (IsServedGitDirectory(path, stamp)) return {};

    const auto& known = manifest_.inventory.directories;
    const auto then = known.find(path);
    if (then != known.end() && IsUntouched(then->second.stamp, stamp, manifest_.inventory)) {
      return Descend(path, then->second);
    }
    const auto entries = ListDirectory(directory->get());
    if (!entries && IsAbsence(entries.error())) return {};
    if (!entries) return Failure(entries.error());
    KnownDirectory examined = Examine(path, stamp, *entries);
    Paths below = Descend(path, examined);
    const std::scoped_lock lock(mutex_);
    found_.directories[path] = std::move(examined);
    return below;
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
        const std::scoped_lock lock(mutex_);
        found_.files.insert(Below(path, name));
      }
    }
    return directory;
  }

  Paths Descend(const std::string& path, const KnownDirectory& directory) {
    if (directory.is_git_directory) {
      const std::scoped_lock lock(mutex_);
      found_.git_directories.insert(path);
    }
    Paths below;
    below.reserve(directory.subdirectories.size());
    for (const std::string& name : directory.subdirectories) below.push_back(Below(path, name));
    return below;
  }

  Tree& tree_;
  const Manifest& manifest_;
  const Protection& protection_;
  std::mutex mutex_;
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
