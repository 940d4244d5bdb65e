#include "cordon/sandbox/kernel_support.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <string_view>
#include <utility>
#include <vector>

#include "cordon/base/text.h"

namespace cordon::sandbox {
namespace {

utsname KernelNames() {
  utsname names{};
  ::uname(&names);
  return names;
}

// It reports the same made-up build, whatever its version and its host.
bool IsGvisor() {
  return std::string_view(KernelNames().version) == "#1 SMP Sun Jan 10 15:06:54 PST 2016";
}

}  // namespace

Result<std::string> CheckKernel() {
  std::vector<std::string> missing;
  for (const auto& [name, number] :
       {std::pair("pidfd_open", SYS_pidfd_open), std::pair("openat2", SYS_openat2)}) {
    if (::syscall(number, -1, 0, 0, 0) < 0 && errno == ENOSYS) missing.emplace_back(name);
  }
  if (!missing.empty()) {
    return Fail("there is no {}; {}", Join(missing, " or "), FixForMissingCall());
  }
  return IsGvisor() ? "gVisor" : fmt::format("Linux {}", KernelNames().release);
}

std::string FixForMissingCall() {
  if (IsGvisor()) {
    return "this is gVisor, which lacks system calls that a sandbox needs: use a runtime with a "
           "Linux kernel, such as runc or a virtual machine";
  }
  if (::prctl(PR_GET_SECCOMP) > 0) {
    return "a seccomp filter, such as a container's, may hide the call: run the container with "
           "--security-opt seccomp=containers/seccomp.json";
  }
  return fmt::format("this is Linux {}, and Cordon needs 5.12 or newer", KernelNames().release);
}

}  // namespace cordon::sandbox
