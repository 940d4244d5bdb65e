#include "listing.h"

#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <memory>

namespace cordon::harness {
namespace {

constexpr int kMaxLinksFollowed = 40;  // as in the kernel

struct CloseDirectory {
  void operator()(DIR* stream) const { ::closedir(stream); }
};

bool IsDirectoryEntry(int directory, const dirent& entry) {
  if (entry.d_type != DT_UNKNOWN) return entry.d_type == DT_DIR;
  struct stat status{};
  return ::fstatat(directory, entry.d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
         S_ISDIR(status.st_mode);
}

}  // namespace

std::vector<DirectoryEntry> ListBeneath(int root, const Path& directory) {
  Result<Fd> fd = OpenBeneath(root, directory.empty() ? "." : directory, O_RDONLY | O_DIRECTORY);
  const std::unique_ptr<DIR, CloseDirectory> stream(fd ? ::fdopendir(fd->get()) : nullptr);
  if (!stream) return {};
  const int borrowed = fd->Release();

  std::vector<DirectoryEntry> entries;
  while (const dirent* entry = ::readdir(stream.get())) {
    const std::string name = entry->d_name;
    if (name != "." && name != "..") entries.push_back({name, IsDirectoryEntry(borrowed, *entry)});
  }
  std::ranges::sort(entries, {}, &DirectoryEntry::name);
  return entries;
}

Path ResolveUpTo(const Path& path, const Path& worktree) {
  std::deque<Path> steps(path.begin(), path.end());
  Path walked;
  for (int links = 0; !steps.empty();) {
    const Path step = std::move(steps.front());
    steps.pop_front();
    if (step.empty() || step == ".") continue;
    walked = step == ".." ? walked.parent_path() : walked / step;
    if (IsWithin(walked, worktree)) continue;
    std::error_code no_link;
    const Path destination = std::filesystem::read_symlink(walked, no_link);
    if (no_link) continue;
    if (++links > kMaxLinksFollowed) return {};
    walked = walked.parent_path();
    steps.insert(steps.begin(), destination.begin(), destination.end());
  }
  return walked;
}

bool MatchesName(const Path& wildcard, const std::string& name) {
  return ::fnmatch(wildcard.c_str(), name.c_str(), FNM_PERIOD) == 0;
}

}  // namespace cordon::harness
