#include "cordon/base/directory.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <tuple>

namespace cordon {
namespace {

// Some network file systems do not report types.
FileType TypeOf(int directory, const dirent64& entry) {
  mode_t mode = DTTOIF(entry.d_type);
  struct stat status{};
  if (entry.d_type == DT_UNKNOWN &&
      ::fstatat(directory, entry.d_name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
    mode = status.st_mode;
  }
  if (S_ISREG(mode)) return FileType::kRegular;
  if (S_ISDIR(mode)) return FileType::kDirectory;
  return S_ISLNK(mode) ? FileType::kLink : FileType::kOther;
}

// Empties the directory `name`. Subdirectories past a modest depth move up into `top` for a later
// pass, which bounds the stack and the number of descriptors.
Status EmptyDirectory(int parent, const char* name, int top, int depth) {
  constexpr int kMaxDepth = 32;
  if (::faccessat(parent, name, R_OK | W_OK | X_OK, 0) != 0 &&
      ::fchmodat(parent, name, S_IRWXU, 0) != 0) {
    return FailErrno("cannot remove {}", name);
  }
  const Fd directory = CORDON_TRY(OpenAt(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
  if (depth == 0) top = directory.get();
  for (const DirectoryEntry& entry : CORDON_TRY(ListDirectory(directory.get()))) {
    const char* child = entry.name.c_str();
    const bool is_directory = entry.type == FileType::kDirectory;
    if (::unlinkat(directory.get(), child, is_directory ? AT_REMOVEDIR : 0) == 0) continue;
    if (!is_directory) return FailErrno("cannot remove {}", child);
    if (depth < kMaxDepth) {
      CORDON_TRY(EmptyDirectory(directory.get(), child, top, depth + 1));
      if (::unlinkat(directory.get(), child, AT_REMOVEDIR) == 0) continue;
      return FailErrno("cannot remove {}", child);
    }
    struct stat status{};
    if (::fchmodat(directory.get(), child, S_IRWXU, 0) != 0 ||
        ::fstatat(directory.get(), child, &status, AT_SYMLINK_NOFOLLOW) != 0) {
      return FailErrno("cannot remove {}", child);
    }
    const std::string moved = fmt::format("deep-{}", status.st_ino);
    if (::renameat(directory.get(), child, top, moved.c_str()) != 0) {
      return FailErrno("cannot remove {}", child);
    }
  }
  return {};
}

}  // namespace

Result<std::vector<DirectoryEntry>> ListDirectory(int fd, std::size_t limit) {
  std::vector<DirectoryEntry> entries;
  alignas(dirent64) char block[32 * 1024];
  while (true) {
    const ssize_t size = ::getdents64(fd, block, sizeof block);
    if (size == 0) return entries;
    if (size < 0) return FailErrno("cannot list a directory");
    for (ssize_t offset = 0; offset < size;) {
      if (entries.size() == limit) return entries;
      const auto& entry = *reinterpret_cast<const dirent64*>(block + offset);
      offset += entry.d_reclen;
      const std::string_view name = entry.d_name;
      if (name != "." && name != "..") entries.push_back({std::string(name), TypeOf(fd, entry)});
    }
  }
}

std::vector<Path> PathsIn(const Path& directory, std::error_code& error) {
  std::vector<Path> paths;
  for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    paths.push_back(entry->path());
  }
  return paths;
}

std::vector<Path> PathsIn(const Path& directory) {
  std::error_code ignored;
  return PathsIn(directory, ignored);
}

Status RemoveTree(const Path& path) {
  while (::rmdir(path.c_str()) != 0 && errno != ENOENT) {
    if (errno != ENOTEMPTY) return FailErrno("cannot remove {}", path);
    CORDON_TRY(EmptyDirectory(AT_FDCWD, path.c_str(), -1, 0));
  }
  return {};
}

Result<ScratchDirectory> ScratchDirectory::In(const Path& parent, std::string_view prefix) {
  std::string path = parent / fmt::format("{}-XXXXXX", prefix);
  if (::mkdtemp(path.data()) == nullptr) return FailErrno("cannot write in {}", parent);
  return ScratchDirectory(path);
}

ScratchDirectory::~ScratchDirectory() {
  if (!path_.empty()) std::ignore = RemoveTree(path_);
}

}  // namespace cordon
