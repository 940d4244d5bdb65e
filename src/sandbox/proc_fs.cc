#include "proc_fs.h"

#include <sys/mount.h>

#include <string>
#include <vector>

#include "cordon/base/text.h"
#include "kernel.h"
#include "mounts.h"

namespace cordon::sandbox {

constexpr unsigned kProcAttributes = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | MOUNT_ATTR_NOEXEC;

Result<Fd> MakePrivateProc() {
  Result<Fd> proc = MakeFilesystem("proc", {}, kProcAttributes);
  if (proc || proc.error().code != EPERM) return proc;
  return WithFix(proc.error(),
                 "a container masks parts of /proc: run it with --security-opt "
                 "systempaths=unconfined (Docker), 'unmask=/proc/*' (Podman) or procMount: "
                 "Unmasked, or add `-p masked-proc` to let the worker list the container's "
                 "processes");
}

Result<Fd> CloneHostProc() {
  Fd proc = CORDON_TRY(CloneTree(AT_FDCWD, "/proc"));
  CORDON_TRY(RestrictTree(proc.get(), kProcAttributes | MOUNT_ATTR_RDONLY));
  return proc;
}

Result<Attached> ProtectProc(int proc, bool host_root) {
  std::vector<std::string> names = {"sys", "sysrq-trigger", "irq", "bus"};
  if (host_root) {
    names.insert(names.end(), {"acpi", "asound", "driver", "dynamic_debug", "fs", "latency_stats",
                               "mtrr", "pressure", "scsi"});
  }
  std::vector<std::string> covered;
  for (const std::string& name : names) {
    const Result<Fd> place = OpenAt(proc, name, O_PATH);
    if (!place && place.error().code == ENOENT) continue;
    if (!place) return Failure(place.error());
    const Fd tree = CORDON_TRY(CloneTree(place->get(), ""));
    CORDON_TRY(RestrictTree(tree.get(), MOUNT_ATTR_RDONLY));
    CORDON_TRY(AttachTree(tree.get(), place->get()));
    covered.push_back(name);
  }
  return Attached{"procfs of the pid namespace", "read-only: " + Join(covered, ", ")};
}

}  // namespace cordon::sandbox
