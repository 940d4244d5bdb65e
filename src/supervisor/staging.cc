#include "staging.h"

#include <sys/random.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <array>

#include "cordon/base/directory.h"
#include "cordon/base/text.h"
#include "cordon/sandbox/survivors.h"

namespace cordon::supervisor {
namespace {

Path StagingLink(const journal::Run& run) {
  return run.directory / "staging";
}

}  // namespace

Result<Path> ChooseStaging(const journal::Run& run) {
  struct statvfs volume{};
  if (::statvfs("/tmp", &volume) != 0 || (volume.f_flag & ST_NOEXEC) != 0 ||
      ::access("/tmp", W_OK) != 0) {
    return run.directory / "own";
  }
  std::array<unsigned char, 6> random{};
  if (::getentropy(random.data(), random.size()) != 0) return FailErrno("getentropy");
  return Path("/tmp/cordon-" + Hex(random));
}

Status MakeStaging(const Path& staging, const journal::Run& run) {
  if (::mkdir(staging.c_str(), 0700) != 0 ||
      ::symlink(staging.c_str(), StagingLink(run).c_str()) != 0) {
    return FailErrno("cannot make {}", staging);
  }
  return {};
}

Status KillSurvivorsOf(const journal::Run& run) {
  std::error_code absent;
  const Path staging = std::filesystem::read_symlink(StagingLink(run), absent);
  return absent ? Status() : sandbox::KillSurvivors(staging);
}

Status RemoveStaging(const journal::Run& run) {
  std::error_code absent;
  const Path staging = std::filesystem::read_symlink(StagingLink(run), absent);
  if (absent) return {};
  // After a restart, the name may be someone else's.
  struct stat status{};
  if (::lstat(staging.c_str(), &status) == 0 && status.st_uid == ::geteuid()) {
    CORDON_TRY(RemoveTree(staging));
  }
  ::unlink(StagingLink(run).c_str());
  return {};
}

}  // namespace cordon::supervisor
