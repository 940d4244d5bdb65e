#pragma once

#include <sched.h>
#include <sys/types.h>

namespace cordon::sandbox {

// The processors that this process may use. The scheduler tends to queue a new or woken process
// behind the one that caused it, expecting that one to sleep, and here both have work to do.
// This is only advice, so nothing here can fail.
class Processors {
 public:
  Processors();

  // Keeps `process` off the caller's present processor, if there is another.
  void SendElsewhere(pid_t process) const;
  // Undoes that, for the calling process.
  void Restore() const;

 private:
  cpu_set_t allowed_{};
};

}  // namespace cordon::sandbox
