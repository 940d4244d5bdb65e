#include "hard_links.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cordon/base/directory.h"
#include "cordon/base/file.h"

namespace cordon::worktree {
namespace {

constexpr int kDeepestInstallation = 256;

Result<std::vector<DirectoryEntry>> EntriesOf(int directory) {
  const Fd readable = CORDON_TRY(OpenAt(directory, ".", O_RDONLY | O_DIRECTORY));
  return ListDirectory(readable.get());
}

// The times are kept because compiled Python is checked against them.
Status CopyWithStatus(int from, int to, const struct stat& status) {
  CORDON_TRY(CopyContent(from, to));
  const timespec times[] = {status.st_atim, status.st_mtim};
  // Only root can give a file away.
  if ((::fchown(to, status.st_uid, status.st_gid) != 0 && errno != EPERM) ||
      ::fchmod(to, status.st_mode & ACCESSPERMS) != 0 || ::futimens(to, times) != 0) {
    return FailErrno("cannot copy it");
  }
  return {};
}

Status ReplaceSharedFile(int directory, const std::string& name, const struct stat& status) {
  constexpr const char* kDraft = ".cordon-copy";
  const Fd shared = CORDON_TRY(OpenBeneath(directory, name, O_RDONLY | O_NONBLOCK));
  ::unlinkat(directory, kDraft, 0);  // of a run that was killed here
  const Fd copy = CORDON_TRY(OpenAt(directory, kDraft, O_WRONLY | O_CREAT | O_EXCL, 0600));
  Status replaced = CopyWithStatus(shared.get(), copy.get(), status);
  if (replaced && ::renameat(directory, kDraft, directory, name.c_str()) != 0) {
    replaced = FailErrno("cannot replace it");
  }
  if (!replaced) ::unlinkat(directory, kDraft, 0);
  return replaced;
}

// Build tools leave read-only directories, which the worker could open up just as well.
Status ReplaceEvenIfClosed(int directory, const std::string& name, const struct stat& status) {
  Status replaced = ReplaceSharedFile(directory, name, status);
  const mode_t mode = StampOf(directory).mode & ALLPERMS;
  if (replaced || (mode & S_IWUSR) != 0 || ::fchmod(directory, mode | S_IWUSR) != 0) {
    return replaced;
  }
  replaced = ReplaceSharedFile(directory, name, status);
  ::fchmod(directory, mode);
  return replaced;
}

bool CallerCanAlter(const struct stat& status) {
  static const uid_t kCaller = ::geteuid();
  return kCaller == 0 || status.st_uid == kCaller || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0;
}

// An earlier worker may have shaped the tree, so no symbolic link is followed.
Status BreakLinksBelow(int directory, const Path& path, const std::vector<std::string>& hidden,
                       int depth) {
  if (depth > kDeepestInstallation) return Fail("{} is nested too deeply", path);
  const std::vector<DirectoryEntry> entries = CORDON_TRY(EntriesOf(directory));
  for (const auto& [name, type] : entries) {
    // A hidden file is out of the worker's reach, and replacing it would lift its mask.
    if (std::ranges::count(hidden, Below(path.native(), name)) > 0) continue;
    struct stat status{};
    if (::fstatat(directory, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
      if (errno == ENOENT) continue;
      return FailErrno("cannot examine {}", path / name);
    }
    if (S_ISDIR(status.st_mode)) {
      const Result<Fd> below = OpenBeneath(directory, name, O_RDONLY | O_DIRECTORY);
      if (below) CORDON_TRY(BreakLinksBelow(below->get(), path / name, hidden, depth + 1));
      if (!below && CallerCanAlter(status)) return Fail("{}: {}", path, below.error().message);
    } else if (S_ISREG(status.st_mode) && status.st_nlink > 1 && CallerCanAlter(status)) {
      const Status replaced = ReplaceEvenIfClosed(directory, name, status);
      if (!replaced) return Fail("{}: {}", path / name, replaced.error().message);
    }
  }
  return {};
}

// The change times, which no worker can set, of the places that every installation touches.
std::string InstallationTimes(int tree) {
  std::vector<Path> places = {".", ".pnpm", ".modules.yaml", ".bun", "conda-meta"};
  if (const Result<Fd> lib = OpenBeneath(tree, "lib", O_PATH | O_DIRECTORY)) {
    const auto pythons = EntriesOf(lib->get()).value_or(std::vector<DirectoryEntry>());
    for (const DirectoryEntry& python : pythons) {
      places.push_back(Path("lib") / python.name / "site-packages");
    }
  }
  std::string times;
  for (const Path& place : places) {
    struct stat status{};
    if (::fstatat(tree, place.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    times += fmt::format("{}.{:09}\n", status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  return times;
}

// `times` are taken first, so that an installation during the walk is not missed.
Status BreakLinksOnce(const Fd& tree, const Path& path, std::string times,
                      const std::vector<std::string>& hidden, const Path& stamps) {
  struct stat status{};
  if (::fstat(tree.get(), &status) != 0) return FailErrno("cannot examine {}", path);
  const Path stamp = stamps / fmt::format("{}-{}", status.st_dev, status.st_ino);
  // What is passed over now may not be hidden from the next worker.
  for (const std::string& file : hidden) {
    if (IsAtOrBelow(file, path.native())) times += file;
  }
  if (ReadFile(stamp, times.size()) == times) return {};
  if (const Status broken = BreakLinksBelow(tree.get(), path, hidden, 0); !broken) {
    return Fail("cannot part {} from the package cache ({}); remove it, or install it by copying",
                path, broken.error().message);
  }
  CORDON_TRY(MakeDirectories(stamps));
  return ReplaceFile(stamp, times);
}

// The top of the environment that a directory gives away. Empty for any other.
std::string EnvironmentOf(const std::string& path) {
  const std::string_view name = std::string_view(path).substr(path.rfind('/') + 1);
  if (name == "node_modules") return path;
  if (name == "conda-meta") return ParentOf(path);
  if (name != "site-packages") return {};
  // As in <top>/lib/python3.12/site-packages. Its programs are linked too.
  const std::string lib = ParentOf(ParentOf(path));
  return NameOf(lib).starts_with("lib") && !ParentOf(lib).empty() ? ParentOf(lib) : path;
}

std::set<std::string> FindEnvironments(Tree& tree, const Findings& found, const Bounds& bounds) {
  std::set<std::string> tops;
  for (const auto& [path, directory] : found.directories) tops.insert(EnvironmentOf(path));
  // The walk began at the writable paths, which may themselves lie in one.
  for (const std::string& writable : bounds.writable) {
    for (std::string above = ParentOf(writable); !above.empty(); above = ParentOf(above)) {
      const bool marked =
          tree.Stat(Below(above, "pyvenv.cfg")) || tree.Stat(Below(above, "conda-meta"));
      tops.insert(marked ? above : EnvironmentOf(above));
    }
  }
  tops.erase("");
  return tops;
}

}  // namespace

Status BreakCacheLinks(Tree& tree, const Findings& found, const Bounds& bounds,
                       const Path& stamps) {
  // One walk serves for an environment and those within it, so it is due if any has changed.
  std::map<std::string, std::string> times_within;
  const std::set<std::string> tops = FindEnvironments(tree, found, bounds);
  for (const std::string& top : tops) {
    // These come and go with the outer one's packages, and can be thousands.
    if (("/" + top).find("/node_modules/") != std::string::npos) continue;
    std::string outermost = top;
    for (std::string above = ParentOf(top); !above.empty(); above = ParentOf(above)) {
      if (tops.contains(above)) outermost = above;
    }
    times_within[outermost] += InstallationTimes(CORDON_TRY(tree.OpenDirectory(top)).get());
  }
  for (auto& [top, times] : times_within) {
    CORDON_TRY(BreakLinksOnce(CORDON_TRY(tree.OpenDirectory(top)), top, std::move(times),
                              bounds.hidden, stamps));
  }
  return {};
}

}  // namespace cordon::worktree
