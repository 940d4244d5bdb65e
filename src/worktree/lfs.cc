#include "lfs.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

#include "cordon/base/sha256.h"

namespace cordon::worktree {
namespace {

Result<std::string> HashOfFile(int fd, std::size_t size) {
  if (size == 0) return Sha256Hex("");
  void* const content = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);
  if (content == MAP_FAILED) return FailErrno("cannot read an LFS object");
  std::string hash = Sha256Hex({static_cast<const char*>(content), size});
  ::munmap(content, size);
  return hash;
}

Status StoreLfsObject(int source, Tree& real, const std::string& path) {
  const Fd directory = CORDON_TRY(real.MakeDirectory(ParentOf(path)));
  const std::string draft = fmt::format("incoming-{}", ::getpid());
  const Fd copy =
      CORDON_TRY(OpenBeneath(directory.get(), draft, O_WRONLY | O_CREAT | O_TRUNC, 0666));
  Status status =
      CopyContent(source, copy.get()).and_then([&] { return HandOver(directory.get(), draft); });
  if (status &&
      (::fsync(copy.get()) != 0 ||
       ::renameat(directory.get(), draft.c_str(), directory.get(), NameOf(path).c_str()) != 0)) {
    status = FailErrno("cannot store {}", path);
  }
  if (!status) ::unlinkat(directory.get(), draft.c_str(), 0);
  return status;
}

}  // namespace

Status LandLfsObjects(Tree& view, const Checkout& checkout) {
  // Holes and hard links let a worker offer any amount of data without having written it.
  constexpr std::int64_t kMostUnwritten = std::int64_t{1} << 30;
  std::int64_t unwritten = 0;
  Tree real = CORDON_TRY(Tree::At(checkout.common_directory));
  for (const std::string& path : CORDON_TRY(view.FilesBelow("lfs/objects"))) {
    const std::string id = NameOf(path);
    if (id.size() != 64 || real.Stat(path) ||
        path != fmt::format("lfs/objects/{}/{}/{}", id.substr(0, 2), id.substr(2, 2), id)) {
      continue;
    }
    const auto file = view.OpenFile(path);
    struct stat status{};
    if (!file || ::fstat(file->get(), &status) != 0) continue;
    const auto written = status.st_blocks * S_BLKSIZE / static_cast<std::int64_t>(status.st_nlink);
    // A file system that compresses accounts for a modest ratio.
    unwritten += std::max<std::int64_t>(0, status.st_size - (8 * written));
    if (unwritten > kMostUnwritten) return Fail("the worker's LFS objects are mostly holes");
    if (CORDON_TRY(HashOfFile(file->get(), status.st_size)) == id) {
      CORDON_TRY(StoreLfsObject(file->get(), real, path));
    }
  }
  return {};
}

}  // namespace cordon::worktree
