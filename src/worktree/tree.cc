#include "tree.h"

#include <sys/sendfile.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <mutex>
#include <ranges>

namespace cordon::worktree {
namespace {

// fchmod refuses an O_PATH descriptor, and no other kind can be had of an unreadable file.
bool ChangeMode(const Fd& file, mode_t mode) {
  return ::chmod(fmt::format("/proc/self/fd/{}", file.get()).c_str(), mode & ALLPERMS) == 0;
}

}  // namespace

Stamp StampOf(int fd) {
  struct stat status{};
  ::fstat(fd, &status);
  return {.inode = status.st_ino,
          .mode = status.st_mode,
          .links = status.st_nlink,
          .size = static_cast<std::uint64_t>(status.st_size),
          .changed = (status.st_ctim.tv_sec * 1'000'000'000) + status.st_ctim.tv_nsec};
}

std::string Below(std::string_view directory, std::string_view name) {
  std::string path(directory);
  if (!directory.empty() && !name.empty()) path += '/';
  return path.append(name);
}

std::string ParentOf(std::string_view path) {
  const std::size_t slash = path.rfind('/');
  return std::string(path.substr(0, slash == std::string_view::npos ? 0 : slash));
}

std::string NameOf(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

bool IsAtOrBelow(std::string_view path, std::string_view directory) {
  return directory.empty() || (path.starts_with(directory) &&
                               (path.size() == directory.size() || path[directory.size()] == '/'));
}

std::string Inside(std::string_view directory, std::string_view path) {
  if (!directory.empty()) path.remove_prefix(std::min(path.size(), directory.size() + 1));
  return std::string(path);
}

bool IsAbsence(const Error& error) {
  return error.code == ENOENT || error.code == ENOTDIR || error.code == ELOOP;
}

Result<Tree> Tree::At(const Path& path, Modes modes) {
  return Tree(path, CORDON_TRY(Open(path, O_PATH | O_DIRECTORY)), modes);
}

Tree::~Tree() {
  for (const auto& [path, mode] : std::views::reverse(unlocked_)) {
    const auto file = OpenBeneath(root_.get(), path.empty() ? "." : path, O_PATH);
    // Whatever has taken the place of a file that was set aside keeps its own mode.
    if (file && S_ISDIR(StampOf(file->get()).mode)) ChangeMode(*file, mode);
  }
}

void Tree::Unlock(const std::string& path) {
  if (!path.empty()) Unlock(ParentOf(path));
  const auto file = path.empty() ? Duplicate(root_.get()) : OpenBeneath(root_.get(), path, O_PATH);
  if (!file) return;
  const mode_t mode = StampOf(file->get()).mode;
  const mode_t needed = S_ISDIR(mode) ? S_IRWXU : S_IRUSR;
  if ((mode & needed) != needed && ChangeMode(*file, mode | needed) && S_ISDIR(mode)) {
    unlocked_.emplace_back(path, mode);
  }
}

Result<Fd> Tree::Reach(const std::string& path, int flags) {
  const Path relative = path.empty() ? "." : path;
  auto fd = OpenBeneath(root_.get(), relative, flags);
  if (!fd && fd.error().code == EACCES && modes_ == Modes::kOverride) {
    static std::mutex one_at_a_time;  // a walk opens directories from several threads
    const std::scoped_lock lock(one_at_a_time);
    Unlock(path);
    fd = OpenBeneath(root_.get(), relative, flags);
  }
  if (!fd) return FailCode(fd.error().code, fmt::format("cannot open {}/{}", path_, path));
  return fd;
}

std::optional<Stamp> Tree::Stat(const std::string& path) {
  const auto file = Reach(path, O_PATH | O_NOFOLLOW);
  return file ? std::optional(StampOf(file->get())) : std::nullopt;
}

Result<Fd> Tree::OpenDirectory(const std::string& path) {
  return Reach(path, O_RDONLY | O_DIRECTORY);
}

Result<Fd> Tree::OpenDirectoryToChange(const std::string& path) {
  Fd directory = CORDON_TRY(OpenDirectory(path));
  if ((StampOf(directory.get()).mode & S_IRWXU) != S_IRWXU && modes_ == Modes::kOverride) {
    Unlock(path);
  }
  return directory;
}

Result<Fd> Tree::MakeDirectory(const std::string& path) {
  auto directory = OpenDirectoryToChange(path);
  if (directory || directory.error().code != ENOENT || path.empty()) return directory;
  const Fd parent = CORDON_TRY(MakeDirectory(ParentOf(path)));
  if (::mkdirat(parent.get(), NameOf(path).c_str(), ACCESSPERMS) == 0) {
    CORDON_TRY(HandOver(parent.get(), NameOf(path)));
  } else if (errno != EEXIST) {
    return FailErrno("cannot make {}/{}", path_, path);
  }
  return OpenDirectory(path);
}

Status Tree::Create(const std::string& path, mode_t mode, std::string_view content) {
  const Fd parent = CORDON_TRY(MakeDirectory(ParentOf(path)));
  const std::string name = NameOf(path);
  if (!S_ISLNK(mode)) {
    const Fd file =
        CORDON_TRY(OpenAt(parent.get(), name, O_WRONLY | O_CREAT | O_EXCL, mode & ACCESSPERMS));
    CORDON_TRY(WriteAll(file.get(), content));
  } else if (::symlinkat(std::string(content).c_str(), parent.get(), name.c_str()) != 0) {
    return FailErrno("cannot make the link {}/{}", path_, path);
  }
  return HandOver(parent.get(), name);
}

Result<std::vector<DirectoryEntry>> Tree::List(const std::string& path) {
  return ListDirectory(CORDON_TRY(OpenDirectory(path)).get());
}

Result<std::vector<std::string>> Tree::FilesBelow(const std::string& path) {
  std::vector<std::string> files;
  for (std::vector<std::string> pending = {path}; !pending.empty();) {
    const std::string directory = std::move(pending.back());
    pending.pop_back();
    const auto entries = List(directory);
    if (!entries) {
      const Error& error = entries.error();
      if (IsAbsence(error) || error.code == ENAMETOOLONG || error.code == EACCES) continue;
      return Failure(error);
    }
    for (const DirectoryEntry& entry : *entries) {
      (entry.type == FileType::kDirectory ? pending : files)
          .push_back(Below(directory, entry.name));
    }
  }
  return files;
}

Result<Fd> Tree::OpenFile(const std::string& path) {
  Fd file = CORDON_TRY(Reach(path, O_RDONLY | O_NONBLOCK | O_NOCTTY));
  if (!S_ISREG(StampOf(file.get()).mode)) return Fail("{}/{} is not a regular file", path_, path);
  return file;
}

Result<std::string> Tree::Read(const std::string& path, std::size_t limit) {
  auto content = ReadAll(CORDON_TRY(OpenFile(path)).get(), limit);
  if (!content) content.error().message.insert(0, fmt::format("{}/{}: ", path_, path));
  return content;
}

Result<std::string> Tree::ReadLink(const std::string& path) {
  const Fd link = CORDON_TRY(Reach(path, O_PATH | O_NOFOLLOW));
  char destination[PATH_MAX];
  const ssize_t size = ::readlinkat(link.get(), "", destination, sizeof destination);
  if (size < 0) return FailErrno("cannot read the link {}/{}", path_, path);
  return std::string(destination, size);
}

Status HandOver(int directory, const std::string& name) {
  struct stat status{};
  if (::geteuid() != 0 || ::fstat(directory, &status) != 0 || status.st_uid == 0) return {};
  if (::fchownat(directory, name.c_str(), status.st_uid, status.st_gid, AT_SYMLINK_NOFOLLOW) != 0) {
    return FailErrno("cannot give {} to user {}", name, status.st_uid);
  }
  return {};
}

Status CopyContent(int from, int to) {
  while (true) {
    const ssize_t count = ::sendfile(to, from, nullptr, std::size_t{1} << 30);
    if (count == 0) return {};
    if (count < 0 && errno != EINTR) return FailErrno("cannot copy a file");
  }
}

Status CopyFile(int from, const Path& to) {
  struct stat status{};
  ::fstat(from, &status);
  const Fd copy = CORDON_TRY(Open(to, O_WRONLY | O_CREAT | O_EXCL, status.st_mode & ACCESSPERMS));
  CORDON_TRY(CopyContent(from, copy.get()));
  const timespec times[] = {status.st_atim, status.st_mtim};
  if (::futimens(copy.get(), times) != 0) return FailErrno("cannot set the time of {}", to);
  return {};
}

}  // namespace cordon::worktree
