#pragma once

#include <linux/seccomp.h>
#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "cordon/base/file.h"

namespace cordon::sandbox::warden {

// What becomes of a call that the filter has handed to the broker. A failure is answered with its
// errno.
struct Reply {
  // The kernel carries the call out as it was made. The worker can change its memory and its
  // descriptors first, so this is only for a call that is safe whatever those then hold.
  bool left_to_kernel = false;
  // A new descriptor for the caller, which is then the call's result.
  Fd descriptor;
  bool close_on_exec = false;
  // Another thread will answer.
  bool deferred = false;
};

inline Reply LeaveToKernel() {
  return {.left_to_kernel = true};
}

inline Failure Errno(int code) {
  return Failure(Error{{}, code});
}

// For a system call made on the worker's behalf, which returns 0 or sets errno.
Result<Reply> OutcomeOf(long returned);

// A system call in which a thread of the worker waits. Its memory is copied once, and only the
// copy is judged and used.
class Call {
 public:
  // Waits for the next one. Fails with ENOENT if a signal withdrew it meanwhile.
  static Result<Call> Receive(int listener);

  int number() const { return notice_.data.nr; }
  pid_t thread() const { return static_cast<pid_t>(notice_.pid); }
  std::uint64_t argument(int index) const { return notice_.data.args[index]; }
  // The kernel ignores the high bits of an argument that is an int.
  int integer(int index) const { return static_cast<int>(argument(index)); }

  Result<std::string> Bytes(int index, std::size_t size) const;
  Result<std::string> Text(int index) const;
  template <typename T>
  Result<T> Value(int index) const {
    T value{};
    CORDON_TRY(Bytes(index, sizeof value)).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }
  Status Store(int index, const void* data, std::size_t size) const;

  // The name in /proc of one of the caller's descriptors, or of its directory for AT_FDCWD.
  std::string Descriptor(int fd) const;
  // An O_PATH descriptor for what the caller means by a path. `flags` are AT_* flags.
  Result<Fd> Find(int directory, std::string_view path, int flags) const;
  // The number that `fd` has in the caller.
  Result<int> Give(int fd, bool close_on_exec) const;

  void Answer(const Result<Reply>& reply) const;

 private:
  Result<int> AddDescriptor(int fd, bool close_on_exec, unsigned flags) const;

  int listener_ = -1;
  seccomp_notif notice_{};
};

// The name by which this process reaches one of its own O_PATH descriptors.
std::string NameOfOwn(int fd);

// IsWithin for a path as a worker spelt it.
bool StartsAt(std::string_view path, std::string_view directory);

// A failure unless this process may read the memory of `process`, a copy of itself.
Status CheckMemoryAccess(pid_t process);

}  // namespace cordon::sandbox::warden
