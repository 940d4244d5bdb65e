#include "cordon/sandbox/confine.h"

#include <sys/prctl.h>

#include "checklist.h"
#include "landlock.h"

namespace cordon::sandbox {
namespace {

Status GrantIfPresent(const Ruleset& ruleset, const Path& path, rights::Set granted) {
  const Result<Fd> file = Open(path, O_PATH);
  return file ? ruleset.Grant(file->get(), granted) : Status();
}

Result<Attached> ConfineThisProcess(std::span<const Path> readable) {
  if (::prctl(PR_SET_DUMPABLE, 0) != 0 || ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) {
    return FailErrno("cannot shield the supervisor");
  }
  // The sandbox is outside the domain, and must still get SIGKILL from it.
  const Result<Ruleset> ruleset = Ruleset::Make(Ruleset::Signals::kAnywhere);
  if (!ruleset) return Attached{"non-dumpable, no_new_privs", ruleset.error().message};

  CORDON_TRY(ruleset->Grant("/", rights::kList));
  // /etc/resolv.conf is a link into /mnt/wsl under WSL.
  for (const char* path : {"/etc", "/usr", "/proc", "/sys", "/run", "/nix", "/etc/resolv.conf",
                           "/var/lib/ca-certificates", "/dev/random", "/dev/urandom"}) {
    CORDON_TRY(GrantIfPresent(*ruleset, path, rights::kRead));
  }
  for (const Path& path : readable) {
    // A directory of the worker's is not below our "/".
    std::error_code absent;
    const rights::Set list = std::filesystem::is_directory(path, absent) ? rights::kList : 0;
    CORDON_TRY(GrantIfPresent(*ruleset, path, rights::kRead | list));
  }
  CORDON_TRY(GrantIfPresent(*ruleset, "/sys/fs/cgroup", LANDLOCK_ACCESS_FS_REMOVE_DIR));
  CORDON_TRY(ruleset->Enforce());
  return Attached{"non-dumpable, no_new_privs, " + ruleset->Mechanism(), ruleset->Coverage()};
}

}  // namespace

journal::Control ConfineSupervisor(std::span<const Path> readable) {
  constexpr const char* kName = "supervisor_confinement";
  const Result<Attached> done = ConfineThisProcess(readable);
  if (!done) return {kName, journal::ControlState::kFailed, "Landlock", done.error().message};
  return {kName, done->state, done->mechanism, done->detail};
}

}  // namespace cordon::sandbox
