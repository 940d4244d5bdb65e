#include "processors.h"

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

void Processors::Restore() const {
  ::sched_setaffinity(0, sizeof allowed_, &allowed_);
}

}  // namespace cordon::sandbox
