#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/names.h"
#include "cordon/base/result.h"

namespace cordon::paths {

enum class Flavor { kPosix, kWindows };
constexpr auto NamesOf(Flavor) {
  return Names("posix", "windows");
}

// The arm that a root is spelt for.
Flavor FlavorOf(std::string_view root);

// The file system as the worker sees it. Paths are absolute, and their directories hold no links.
class View {
 public:
  virtual ~View() = default;
  // Nothing when `path` is absent or is not a symbolic link.
  virtual std::optional<std::string> ReadLink(const std::string& path) const = 0;
  // True also for a volume that cannot say, such as a share from another system. A directory
  // that does not exist yet takes after the nearest one above it.
  virtual bool FoldsCase(const std::string& directory) const = 0;

  // False spares a walk: no component of `path`, which may hold links but no "..", is a link.
  virtual Result<bool> MayHoldLinks(const std::string& /*path*/) const { return true; }
  // Asked of two paths that differ only in case, in a directory that FoldsCase.
  virtual bool SameFile(const std::string& /*a*/, const std::string& /*b*/) const { return true; }
  virtual bool IsDirectory(const std::string& /*path*/) const { return false; }
  // Up to `limit` of the names in a directory.
  virtual std::vector<std::string> List(const std::string& /*directory*/,
                                        std::size_t /*limit*/) const {
    return {};
  }
};

// The tree below a directory descriptor, which stands for "/". The descriptor is borrowed. However
// the tree changes meanwhile, no call leaves it, follows a link or opens anything but a directory.
class DirectoryView final : public View {
 public:
  explicit DirectoryView(int root) : root_(root) {}
  std::optional<std::string> ReadLink(const std::string& path) const override;
  bool FoldsCase(const std::string& directory) const override;
  Result<bool> MayHoldLinks(const std::string& path) const override;
  bool SameFile(const std::string& a, const std::string& b) const override;
  bool IsDirectory(const std::string& path) const override;
  std::vector<std::string> List(const std::string& directory, std::size_t limit) const override;

 private:
  int root_;
};

struct Context {
  Flavor flavor = Flavor::kPosix;
  std::string_view root;  // the worktree, in normal form
  std::string_view cwd;   // the root when empty
  std::string_view home;
  const View* view = nullptr;  // with none, there are no links
};

// Whether a link in the last component is followed, as open does, or named, as unlink does.
enum class LastLink { kFollow, kKeep };

struct Normal {
  std::string path;
  // Why the spelling is unsafe; empty when it is not.
  std::string problem;
  // Set for a safe path inside the root: the rest, with "/" separators, or "." for the root.
  std::optional<std::string> relative;
  // Names here that differ only in case are the same file.
  bool folds_case = false;
  // One of the worker's own open files, such as /dev/stderr or /dev/fd/3: no place in the tree.
  bool descriptor = false;
};

Normal Normalize(std::string_view spelling, const Context& context,
                 LastLink last_link = LastLink::kFollow);

// The normal form of a root as an operator spelt it, for Context::root. A relative POSIX root
// starts from this process's directory.
Result<std::string> NormalizeRoot(std::string_view spelling, Context context);

// Whether the view shows a directory there that can be entered.
bool IsDirectory(std::string_view spelling, const Context& context);

// The spellings that a shell's file name pattern stands for at present, each ready for Normalize.
// One that matches nothing stands for itself. Past the limits, the error names what is unknown.
Result<std::vector<std::string>> Expand(std::string_view pattern, const Context& context);

}  // namespace cordon::paths
