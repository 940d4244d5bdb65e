#include "seccomp/filter.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <span>

#include "generated/seccomp_filters.h"

namespace cordon::sandbox {

Result<Attached> LoadSeccompFilter(bool root_group) {
  std::size_t size = 0;
  for (const std::span<const sock_filter> part : root_group ? kRootFilter : kUserFilter) {
    const sock_fprog program{.len = static_cast<unsigned short>(part.size()),
                             .filter = const_cast<sock_filter*>(part.data())};
    if (::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program) != 0) {
      return FailErrno("cannot load the filter, which needs a kernel with CONFIG_SECCOMP_FILTER");
    }
    size += part.size();
  }
  if (::prctl(PR_GET_SECCOMP) != SECCOMP_MODE_FILTER) return Fail("the filter did not take hold");
  return Attached{"seccomp allow list", fmt::format("filter mode, {} instructions", size)};
}

}  // namespace cordon::sandbox
