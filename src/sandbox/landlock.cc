#include "landlock.h"

#include <sys/syscall.h>
#include <unistd.h>

namespace cordon::sandbox {

constexpr std::uint64_t kAbstractSocketScope = 1 << 0;
constexpr std::uint64_t kSignalScope = 1 << 1;

Result<Ruleset> Ruleset::Make(Signals signals) {
  Ruleset ruleset;
  const long abi =
      ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  if (abi < 0 && (errno == ENOSYS || errno == EOPNOTSUPP)) {
    return Failure(Error{"this kernel has no Landlock", EOPNOTSUPP});
  }
  if (abi < 0) return FailErrno("cannot ask for Landlock's version");
  if (abi == 1) {
    return Failure(Error{"this kernel's Landlock forbids moves between directories", EOPNOTSUPP});
  }
  ruleset.abi_ = abi;
  ruleset.handled_ = rights::kOfAbi2;
  if (abi >= 3) ruleset.handled_ |= rights::kTruncate;
  if (abi >= 5) ruleset.handled_ |= rights::kDeviceIoctl;
  if (abi >= 6) ruleset.scopes_ = kAbstractSocketScope;
  if (abi >= 6 && signals == Signals::kWithinDomain) ruleset.scopes_ |= kSignalScope;
  if (abi >= 9) ruleset.handled_ |= rights::kOutsideSocket;

  const std::uint64_t attributes[] = {ruleset.handled_, /*network=*/0, ruleset.scopes_};
  ruleset.fd_.Reset(
      static_cast<int>(::syscall(SYS_landlock_create_ruleset, attributes, sizeof attributes, 0)));
  if (!ruleset.fd_) return FailErrno("cannot make a Landlock ruleset");
  return ruleset;
}

Status Ruleset::Grant(int file, rights::Set granted) const {
  const landlock_path_beneath_attr rule{.allowed_access = granted & handled_, .parent_fd = file};
  if (rule.allowed_access == 0) return {};
  if (::syscall(SYS_landlock_add_rule, fd_.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0) {
    return FailErrno("cannot add a Landlock rule");
  }
  return {};
}

Status Ruleset::Grant(const Path& path, rights::Set granted) const {
  return Grant(CORDON_TRY(Open(path, O_PATH)).get(), granted);
}

Status Ruleset::Enforce() const {
  if (::syscall(SYS_landlock_restrict_self, fd_.get(), 0) != 0) {
    return FailErrno("cannot enforce the Landlock ruleset");
  }
  return {};
}

bool Ruleset::ScopesSignals() const {
  return (scopes_ & kSignalScope) != 0;
}

std::string Ruleset::Mechanism() const {
  return fmt::format("Landlock ABI {}", abi_);
}

std::string Ruleset::Coverage() const {
  return fmt::format("files{}{}{}", ScopesSignals() ? ", signals" : "",
                     (scopes_ & kAbstractSocketScope) != 0 ? ", abstract sockets" : "",
                     (handled_ & rights::kOutsideSocket) != 0 ? ", pathname sockets" : "");
}

}  // namespace cordon::sandbox
