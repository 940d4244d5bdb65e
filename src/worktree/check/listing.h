#pragma once

#include <forward_list>
#include <span>
#include <string_view>
#include <vector>

#include "quarantine.h"

namespace cordon::worktree::check {

// A commit's files with edits laid over them. It borrows the commit's listing, since copying one
// costs more than all else that is done with it.
class Listing {
 public:
  struct File {
    std::string_view path;
    const Version* version;
  };

  explicit Listing(const TreeListing& files);
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;

  // An edit with no mode removes its path, unless another gives it content.
  void Apply(Edits edits);

  // In order of path.
  std::span<const File> files() const { return files_; }
  // Those at any depth below a directory, which is "" for the root.
  std::span<const File> FilesBelow(std::string_view directory) const;
  // Nothing, as a default Version, for a path that it lacks.
  const Version& At(std::string_view path) const;
  bool Has(std::string_view path) const { return Find(files_, path) != nullptr; }

  // Null if it is not `among` them.
  static const File* Find(std::span<const File> among, std::string_view path);

 private:
  std::vector<File> files_;
  std::forward_list<Edits> applied_;
};

}  // namespace cordon::worktree::check
