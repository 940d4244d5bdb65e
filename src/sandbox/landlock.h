#pragma once

#include <linux/landlock.h>

#include <cstdint>
#include <string>

#include "cordon/base/file.h"

namespace cordon::sandbox {

// Landlock's file rights. Debian 12's headers stop at ABI 2.
namespace rights {
using Set = std::uint64_t;
inline constexpr Set kOfAbi2 = (1 << 14) - 1;
inline constexpr Set kTruncate = 1 << 14;
inline constexpr Set kDeviceIoctl = 1 << 15;
// Connecting to a pathname socket that was made outside the domain.
inline constexpr Set kOutsideSocket = 1 << 16;

inline constexpr Set kRead = LANDLOCK_ACCESS_FS_READ_FILE;
inline constexpr Set kList = LANDLOCK_ACCESS_FS_READ_DIR;
inline constexpr Set kExecute = LANDLOCK_ACCESS_FS_EXECUTE;
inline constexpr Set kWrite = LANDLOCK_ACCESS_FS_WRITE_FILE | kTruncate;
inline constexpr Set kUseDevice = kRead | kWrite | kDeviceIoctl;
inline constexpr Set kChangeTree =
    (kOfAbi2 | kTruncate) & ~(LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK);
}  // namespace rights

// Refuses every right that this kernel knows, except where it is granted. Ports are left alone,
// since Landlock cannot tell one host from another.
class Ruleset {
 public:
  enum class Signals { kWithinDomain, kAnywhere };

  // Fails with EOPNOTSUPP on a kernel that has no usable Landlock.
  static Result<Ruleset> Make(Signals signals);

  // For the file and all below it.
  Status Grant(int file, rights::Set granted) const;
  Status Grant(const Path& path, rights::Set granted) const;

  // On the calling thread and whatever it starts. Needs no_new_privs.
  Status Enforce() const;

  bool ScopesSignals() const;
  std::string Mechanism() const;
  std::string Coverage() const;

 private:
  Fd fd_;
  long abi_ = 0;
  rights::Set handled_ = 0;
  std::uint64_t scopes_ = 0;
};

}  // namespace cordon::sandbox
