#include "root_only.h"

#include <fts.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>
#include <set>
#include <string>

#include "cordon/base/names.h"
#include "kernel.h"

namespace cordon::sandbox {
namespace {

// In a user namespace that an ordinary user made, the system's owner has no id, and its files are
// a stranger's already.
bool OwnerIsUnmapped(const struct stat& status) {
  constexpr uid_t kOverflowUid = 65534;
  return status.st_uid == kOverflowUid &&
         !ReadSetting(AT_FDCWD, "/proc/self/uid_map").value_or("").ends_with("4294967295");
}

// These hold what packages install, which is public, and nearly all of a system's files.
constexpr auto kPackageTrees = Names(
    "/usr/bin", "/usr/sbin", "/usr/include", "/usr/lib", "/usr/lib32", "/usr/lib64", "/usr/libx32",
    "/usr/libexec", "/usr/share", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32");
// Nothing in these can be closed to anyone.
constexpr auto kPublicStores = Names("/nix/store", "/gnu/store");

// Of a package tree only the top is searched, where an administrator's additions would begin.
bool HoldsOnlyPackages(const FTSENT& directory) {
  const std::string_view path = directory.fts_path;
  const std::string_view parent = path.substr(0, path.rfind('/'));
  return std::ranges::count(kPublicStores, path) + std::ranges::count(kPackageTrees, parent) > 0;
}

struct RootOnlySearch {
  // What other mounts cover is theirs to answer for.
  std::set<std::string> mounted;
  std::vector<Path> found;

  Status Walk(std::string source, const Path& target, bool descend) {
    char* roots[] = {source.data(), nullptr};
    const std::unique_ptr<FTS, int (*)(FTS*)> walk(
        ::fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, nullptr), ::fts_close);
    if (!walk) return FailErrno("cannot search {}", source);
    while (FTSENT* entry = ::fts_read(walk.get())) {
      const int kind = entry->fts_info;
      if (kind == FTS_DP || kind == FTS_NS || kind == FTS_DNR) continue;
      const bool top = entry->fts_level == 0;
      if (top && OwnerIsUnmapped(*entry->fts_statp)) return {};
      if (kind == FTS_ERR) return FailCode(entry->fts_errno, entry->fts_path);
      const std::string inside = target.native() + (entry->fts_path + source.size());
      const bool covered = !top && mounted.contains(inside);
      const bool closed = !OpenToStrangers(*entry->fts_statp);
      if (closed && !covered) found.emplace_back(inside);
      const bool far_enough = (!top && !descend) || (kind == FTS_D && HoldsOnlyPackages(*entry));
      if (closed || covered || far_enough) ::fts_set(walk.get(), entry, FTS_SKIP);
    }
    if (errno != 0) return FailErrno("cannot search {}", source);
    return {};
  }
};

}  // namespace

bool OpenToStrangers(const struct stat& status) {
  const mode_t needed = S_ISDIR(status.st_mode) ? S_IROTH | S_IXOTH : S_IROTH;
  return (status.st_mode & needed) == needed;
}

Result<std::vector<Path>> FindRootOnly(const Layout& layout) {
  RootOnlySearch search;
  for (const Node& node : layout) search.mounted.insert(node.target.native());
  CORDON_TRY(search.Walk("/proc", "/proc", false));
  for (const Node& node : layout) {
    const auto* bind = std::get_if<Bind>(&node.what);
    if (bind == nullptr || bind->owner != Owner::kSystem) continue;
    CORDON_TRY(search.Walk(bind->source, node.target, true));
  }
  return std::move(search.found);
}

}  // namespace cordon::sandbox
