#include "hard_links.h"

#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "cordon/base/directory.h"
#include "cordon/base/file.h"

namespace cordon::supervisor {
namespace {

constexpr int kDeepestInstallation = 256;

Result<std::vector<DirectoryEntry>> EntriesOf(int directory) {
  const Fd readable = CORDON_TRY(OpenAt(directory, ".", O_RDONLY | O_DIRECTORY));
  return ListDirectory(readable.get());
}

// The times are kept because compiled Python is checked against them.
Status CopyWithStatus(int from, int to, const struct stat& status) {
  ssize_t sent = 1;
  while (sent > 0) sent = ::sendfile(to, from, nullptr, 1 << 30);
  const timespec times[] = {status.st_atim, status.st_mtim};
  // Only root can give a file away.
  if (sent < 0 || (::fchown(to, status.st_uid, status.st_gid) != 0 && errno != EPERM) ||
      ::fchmod(to, status.st_mode & ACCESSPERMS) != 0 || ::futimens(to, times) != 0) {
    return FailErrno("cannot copy it");
  }
  return {};
}

Status ReplaceWithCopy(int directory, const std::string& name, const struct stat& status) {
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

bool CallerCanAlter(const struct stat& status) {
  static const uid_t kCaller = ::geteuid();
  return kCaller == 0 || status.st_uid == kCaller || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0;
}

// An earlier worker may have shaped the tree, so no symbolic link is followed.
Status BreakLinksBelow(int directory, const Path& path, int depth) {
  if (depth > kDeepestInstallation) return Fail("{} is nested too deeply", path);
  const std::vector<DirectoryEntry> entries = CORDON_TRY(EntriesOf(directory));
  for (const auto& [name, type] : entries) {
    struct stat status{};
    if (::fstatat(directory, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
      if (errno == ENOENT) continue;
      return FailErrno("cannot examine {}", path / name);
    }
    if (S_ISDIR(status.st_mode)) {
      const Result<Fd> below = OpenBeneath(directory, name, O_RDONLY | O_DIRECTORY);
      if (below) CORDON_TRY(BreakLinksBelow(below->get(), path / name, depth + 1));
      if (!below && CallerCanAlter(status)) return Fail("{}: {}", path, below.error().message);
    } else if (S_ISREG(status.st_mode) && status.st_nlink > 1 && CallerCanAlter(status)) {
      const Status replaced = ReplaceWithCopy(directory, name, status);
      if (!replaced) return Fail("{}: {}", path / name, replaced.error().message);
    }
  }
  return {};
}

// The change times, which no worker can set, of the places that every installation touches.
std::string InstallationTimes(int tree) {
  std::vector<Path> places = {".", ".pnpm", ".modules.yaml", ".bun"};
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

Status BreakLinksOnce(const Path& path, const Path& stamps) {
  const Fd tree(::open(path.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  if (!tree || ::fstat(tree.get(), &status) != 0) return {};
  const Path stamp = stamps / fmt::format("{}-{}", status.st_dev, status.st_ino);
  // Taken first, so that an installation during the walk is not missed.
  const std::string times = InstallationTimes(tree.get());
  if (ReadFile(stamp, times.size()) == times) return {};
  if (const Status broken = BreakLinksBelow(tree.get(), path, 0); !broken) {
    return Fail("cannot part {} from the package cache ({}); remove it, or install it by copying",
                path, broken.error().message);
  }
  CORDON_TRY(MakeDirectories(stamps));
  return ReplaceFile(stamp, times);
}

bool WorkerWritesIn(const sandbox::Plan& plan, const Path& tree) {
  return std::ranges::any_of(plan.mounts, [&](const sandbox::Mount& mount) {
    const auto* bind = std::get_if<sandbox::Bind>(&mount.what);
    return bind != nullptr && bind->access == sandbox::Access::kWritable &&
           (IsWithin(tree, bind->source) || IsWithin(bind->source, tree));
  });
}

}  // namespace

Status BreakCacheLinks(const RunPlan& plan) {
  for (const Path& project : std::set{plan.view.worktree.root, plan.sandbox.cwd}) {
    for (const Path& tree : {project / ".venv", project / "node_modules"}) {
      if (!WorkerWritesIn(plan.sandbox, tree)) continue;
      CORDON_TRY(BreakLinksOnce(tree, plan.state.path() / "unlinked"));
    }
  }
  return {};
}

}  // namespace cordon::supervisor
