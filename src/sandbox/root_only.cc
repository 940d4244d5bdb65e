#include "root_only.h"

#include <dirent.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>
#include <string>

#include "cordon/base/names.h"
#include "host/survey.h"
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
bool HoldsOnlyPackages(std::string_view path) {
  const std::string_view parent = path.substr(0, path.rfind('/'));
  return std::ranges::count(kPublicStores, path) + std::ranges::count(kPackageTrees, parent) > 0;
}

struct RootOnlySearch {
  // What other mounts cover is theirs to answer for.
  std::set<std::string> mounted;
  std::vector<Path> found;

  Status Walk(const std::string& source, const std::string& target, bool descend) {
    struct stat status{};
    if (::stat(source.c_str(), &status) != 0 || OwnerIsUnmapped(status)) return {};
    return Enters(status, source, target) ? WalkBelow(source, target, descend) : Status();
  }

  bool Enters(const struct stat& status, const std::string& source, const std::string& target) {
    if (OpenToStrangers(status)) return S_ISDIR(status.st_mode) && !HoldsOnlyPackages(source);
    found.emplace_back(target);
    return false;
  }

  Status WalkBelow(const std::string& source, const std::string& target, bool descend) {
    const Result<Fd> directory = Open(source, O_RDONLY | O_DIRECTORY);
    if (!directory) {
      const bool out_of_reach =
          directory.error().code == EACCES || directory.error().code == ENOENT;
      return out_of_reach ? Status() : Failure(directory.error());
    }
    // Thousands of entries are links, whose modes mean nothing.
    for (const auto& [name, type] : host::List(source)) {
      struct stat status{};
      if (type == DT_LNK ||
          ::fstatat(directory->get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0 ||
          (!S_ISDIR(status.st_mode) && OpenToStrangers(status))) {
        continue;
      }
      const std::string outside = fmt::format("{}/{}", source, name);
      const std::string inside = fmt::format("{}/{}", target, name);
      if (!mounted.contains(inside) && Enters(status, outside, inside) && descend) {
        CORDON_TRY(WalkBelow(outside, inside, descend));
      }
    }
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
