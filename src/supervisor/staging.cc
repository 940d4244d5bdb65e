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

// Empty for a run that has none.
Path StagingOf(const journal::Run& run) {
  std::error_code absent;
  return std::filesystem::read_symlink(StagingLink(run), absent);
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
  const Path staging = StagingOf(run);
  return staging.empty() ? Status() : sandbox::KillSurvivors(staging);
}

Status RemoveStaging(const journal::Run& run) {
  const Path staging = StagingOf(run);
  if (staging.empty()) return {};
  // After a restart, the name may be someone else's.
  struct stat status{};
  if (::lstat(staging.c_str(), &status) == 0 && status.st_uid == ::geteuid()) {
    CORDON_TRY(RemoveTree(staging));
  }
  ::unlink(StagingLink(run).c_str());
  return {};
}

}  // namespace cordon::supervisor
