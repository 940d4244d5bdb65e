#include "root_only.h"

#include <sys/stat.h>

#include <algorithm>
#include <mutex>
#include <set>
#include <string>

#include "cordon/base/directory.h"
#include "cordon/base/names.h"
#include "cordon/base/visit_all.h"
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

class RootOnlySearch {
 public:
  explicit RootOnlySearch(const Layout& layout) {
    for (const Node& node : layout) mounted_.insert(node.target.native());
  }

  Status Walk(const std::string& source, const std::string& target, bool descend) {
    struct stat status{};
    if (::stat(source.c_str(), &status) != 0 || OwnerIsUnmapped(status)) return {};
    if (!Enters(status, source, target)) return {};
    const auto visit = [&](const std::string& rest) { return Examine(source, target, rest); };
    return descend ? VisitAll({""}, visit) : visit("").map([](const auto&) {});
  }

  std::vector<Path> found() const { return {found_.begin(), found_.end()}; }

 private:
  bool Enters(const struct stat& status, const std::string& source, const std::string& target) {
    if (OpenToStrangers(status)) return S_ISDIR(status.st_mode) && !HoldsOnlyPackages(source);
    const std::scoped_lock lock(mutex_);
    found_.insert(target);
    return false;
  }

  // `rest` leads from the top of a bind to a directory, as do the results to those that it holds.
  Result<std::vector<std::string>> Examine(const std::string& source, const std::string& target,
                                           const std::string& rest) {
    const Result<Fd> directory = Open(source + rest, O_RDONLY | O_DIRECTORY);
    const auto entries =
        directory.and_then([](const Fd& open) { return ListDirectory(open.get()); });
    if (!entries) {
      if (entries.error().code == EACCES || entries.error().code == ENOENT) return {};
      return Failure(entries.error());
    }
    std::vector<std::string> below;
    // Thousands of entries are links, whose modes mean nothing.
    for (const auto& [name, type] : *entries) {
      struct stat status{};
      if (type == FileType::kLink ||
          ::fstatat(directory->get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0 ||
          (!S_ISDIR(status.st_mode) && OpenToStrangers(status))) {
        continue;
      }
      std::string entry = fmt::format("{}/{}", rest, name);
      const std::string inside = target + entry;
      if (!mounted_.contains(inside) && Enters(status, source + entry, inside)) {
        below.push_back(std::move(entry));
      }
    }
    return below;
  }

  // What other mounts cover is theirs to answer for.
  std::set<std::string> mounted_;
  std::mutex mutex_;
  std::set<std::string> found_;
};

}  // namespace

bool OpenToStrangers(const struct stat& status) {
  const mode_t needed = S_ISDIR(status.st_mode) ? S_IROTH | S_IXOTH : S_IROTH;
  return (status.st_mode & needed) == needed;
}

Result<std::vector<Path>> FindRootOnly(const Layout& layout) {
  RootOnlySearch search(layout);
  CORDON_TRY(search.Walk("/proc", "/proc", false));
  for (const Node& node : layout) {
    const auto* bind = std::get_if<Bind>(&node.what);
    if (bind == nullptr || bind->owner != Owner::kSystem) continue;
    CORDON_TRY(search.Walk(bind->source, node.target, true));
  }
  return search.found();
}

}  // namespace cordon::sandbox
