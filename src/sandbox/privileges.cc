#include "privileges.h"

#include <linux/keyctl.h>
#include <sys/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <memory>
#include <type_traits>

namespace cordon::sandbox {
namespace {

using CapabilitySets = std::unique_ptr<std::remove_pointer_t<cap_t>, int (*)(void*)>;

Status CheckNoCapabilities() {
  const CapabilitySets held(::cap_get_proc(), ::cap_free);
  const CapabilitySets none(::cap_init(), ::cap_free);
  // The ambient set can hold only what is both permitted and inheritable.
  if (!held || !none || ::cap_compare(held.get(), none.get()) != 0) {
    return Fail("capabilities remain after they were dropped");
  }
  if (::prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 1) return Fail("no_new_privs is not set");
  return {};
}

}  // namespace

Result<Attached> JoinNewKeyring() {
  const long serial = ::syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, nullptr);
  if (serial >= 0) return Attached{"keyctl", fmt::format("new keyring {}", serial)};
  if (errno == ENOSYS) return NotRequested("this host has no keyrings");
  return FailErrno("cannot join a new session keyring");
}

Result<Attached> DropCapabilities() {
  // This mode also locks the securebits, so that uid 0 would regain nothing.
  if (::cap_set_mode(CAP_MODE_NOPRIV) != 0 || ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) {
    return FailErrno("cannot drop capabilities");
  }
  CORDON_TRY(CheckNoCapabilities());
  for (cap_value_t capability = 0; capability < ::cap_max_bits(); ++capability) {
    if (::cap_get_bound(capability) != 0) return Fail("the bounding set is not empty");
  }
  return Attached{"libcap", fmt::format("all five sets empty, securebits {:#x}, no_new_privs",
                                        ::cap_get_secbits())};
}

Result<Attached> DropHeldCapabilities() {
  if (Result<Attached> all = DropCapabilities()) return all;
  const CapabilitySets none(::cap_init(), ::cap_free);
  if (!none || ::cap_set_proc(none.get()) != 0 || ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) {
    return FailErrno("cannot drop capabilities");
  }
  CORDON_TRY(CheckNoCapabilities());
  return Attached{"libcap", "none held or inheritable, no_new_privs"};
}

}  // namespace cordon::sandbox
