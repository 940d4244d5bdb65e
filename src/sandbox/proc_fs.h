#pragma once

#include "checklist.h"
#include "cordon/base/fd.h"

namespace cordon::sandbox {

// For this pid namespace. The kernel grants one only while the host's is in full view.
Result<Fd> MakePrivateProc();

// For an operator who does without: it lists the host's processes, but opens none of them.
Result<Fd> CloneHostProc();

// Makes the kernel's settings in an attached `proc` read-only. They yield to uid 0 without any
// capability.
Result<Attached> ProtectProc(int proc, bool host_root);

}  // namespace cordon::sandbox
