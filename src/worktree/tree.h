#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cordon/base/directory.h"
#include "cordon/worktree/worktree.h"

namespace cordon::worktree {

// What stat says of a file. No process can set a ctime, so equal stamps mean an untouched
// directory. A regular file can be written through a mapping with no change to its stamp.
struct Stamp {
  std::uint64_t inode = 0;
  std::uint32_t mode = 0;
  std::uint64_t links = 0;
  std::uint64_t size = 0;
  std::int64_t changed = 0;  // nanoseconds

  bool operator==(const Stamp&) const = default;
};
Stamp StampOf(int fd);

// Paths within a tree are relative and normal, and the tree's own is empty.
std::string Below(std::string_view directory, std::string_view name);
std::string ParentOf(std::string_view path);
std::string NameOf(std::string_view path);
bool IsAtOrBelow(std::string_view path, std::string_view directory);
// The rest of a path that is at or below `directory`.
std::string Inside(std::string_view directory, std::string_view path);

// Whether the error says that nothing is there, short of following a link.
bool IsAbsence(const Error& error);

// A directory whose content is not trusted. Nothing here follows a link or waits on a FIFO.
class Tree {
 public:
  // kOverride gets past permissions that a worker took away, and puts them back afterwards.
  enum class Modes { kRespect, kOverride };

  static Result<Tree> At(const Path& path, Modes modes = Modes::kRespect);
  Tree(Tree&&) = default;
  ~Tree();

  const Path& path() const { return path_; }

  std::optional<Stamp> Stat(const std::string& path);
  Result<Fd> OpenDirectory(const std::string& path);
  // For adding and removing entries.
  Result<Fd> OpenDirectoryToChange(const std::string& path);
  // The same, making whatever is missing on the way.
  Result<Fd> MakeDirectory(const std::string& path);
  // Makes a file or, if `mode` says so, a link, where there is none.
  Status Create(const std::string& path, mode_t mode, std::string_view content);
  Result<std::vector<DirectoryEntry>> List(const std::string& path);
  // The paths of all but directories, at any depth. Empty if `path` is not a directory.
  Result<std::vector<std::string>> FilesBelow(const std::string& path);
  // These two take regular files only.
  Result<Fd> OpenFile(const std::string& path);
  Result<std::string> Read(const std::string& path, std::size_t limit);
  Result<std::string> ReadLink(const std::string& path);

 private:
  Tree(Path path, Fd root, Modes modes)
      : path_(std::move(path)), root_(std::move(root)), modes_(modes) {}

  Result<Fd> Reach(const std::string& path, int flags);
  void Unlock(const std::string& path);

  Path path_;
  Fd root_;
  Modes modes_;
  std::vector<std::pair<std::string, mode_t>> unlocked_;
};

// When root adds an entry to another user's directory, it should be that user's.
Status HandOver(int directory, const std::string& name);

// Copies the rest of `from`, in the kernel.
Status CopyContent(int from, int to);
// The copy keeps the time of modification, by which git judges whether an index is fresh.
Status CopyFile(int from, const Path& to);

}  // namespace cordon::worktree
