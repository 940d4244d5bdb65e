#include "seccomp/filter.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <span>

#include "generated/seccomp_filters.h"

namespace cordon::sandbox {
namespace {

int LoadProgram(std::span<const sock_filter> steps, unsigned flags = 0) {
  const sock_fprog program{.len = static_cast<unsigned short>(steps.size()),
                           .filter = const_cast<sock_filter*>(steps.data())};
  return static_cast<int>(::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program));
}

}  // namespace

Result<Fd> LoadBrokerFilter(BrokerFilter variant) {
  if (variant.old_landlock && LoadProgram(kOldLandlockFilter) != 0) {
    return FailErrno("cannot load a seccomp filter");
  }
  // With the second flag, no signal makes a call start over once the broker has acted on it.
  Fd listener(
      LoadProgram(kBrokerFilters[variant.old_landlock][variant.lookups],
                  SECCOMP_FILTER_FLAG_NEW_LISTENER | SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV));
  if (listener) return listener;
  return FailErrno(
      "cannot have system calls brokered, which needs Linux 5.19 and no other broker above Cordon");
}

Status LoadAllowList() {
  if (LoadProgram(kAllowList) == 0) return {};
  return FailErrno("cannot load the filter, which needs a kernel with CONFIG_SECCOMP_FILTER");
}

Result<Attached> CompleteSeccompFilter(bool root_group) {
  std::span<const sock_filter> exceptions = kExceptions;
  if (root_group) exceptions = kRootGroupsExceptions;
  if (LoadProgram(exceptions) != 0) return FailErrno("cannot load the filter's second half");
  const std::size_t size = std::size(kAllowList) + exceptions.size();
  if (::prctl(PR_GET_SECCOMP) != SECCOMP_MODE_FILTER) return Fail("the filter did not take hold");
  return Attached{"seccomp allow list", fmt::format("filter mode, {} instructions", size)};
}

}  // namespace cordon::sandbox
