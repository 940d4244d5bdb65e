#include "processors.h"

#include <cstring>

namespace cordon::sandbox {

// The kernel refuses an empty set, which is what a failure here leaves.
Processors::Processors() {
  ::sched_getaffinity(0, sizeof allowed_, &allowed_);
}

void Processors::SendElsewhere(pid_t process) const {
  cpu_set_t others = allowed_;
  CPU_CLR(::sched_getcpu(), &others);
  ::sched_setaffinity(process, sizeof others, &others);
}

// The kernel remembers the set that was asked for, and a worker whose caller asked for none should
// gain any processor that its container is given later.
void Processors::Restore() const {
  cpu_set_t all;
  std::memset(&all, 0xff, sizeof all);
  ::sched_setaffinity(0, sizeof all, &all);
  const Processors unrestricted;
  if (!CPU_EQUAL(&unrestricted.allowed_, &allowed_)) {
    ::sched_setaffinity(0, sizeof allowed_, &allowed_);
  }
}

}  // namespace cordon::sandbox
