#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cordon/base/names.h"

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
  virtual bool FoldsCase(const std::string& directory) const = 0;
};

// The tree below a directory descriptor, which stands for "/". The descriptor is borrowed.
class DirectoryView final : public View {
 public:
  explicit DirectoryView(int root) : root_(root) {}
  std::optional<std::string> ReadLink(const std::string& path) const override;
  bool FoldsCase(const std::string& directory) const override;

 private:
  int root_;
};

struct Context {
  Flavor flavor = Flavor::kPosix;
  std::string_view root;  // the worktree, in normal form
  std::string_view cwd;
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
};

Normal Normalize(std::string_view spelling, const Context& context,
                 LastLink last_link = LastLink::kFollow);

}  // namespace cordon::paths
