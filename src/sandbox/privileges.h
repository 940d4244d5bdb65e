#pragma once

#include "checklist.h"

namespace cordon::sandbox {

// Namespaces do not replace the session keyring, and whoever holds it can use its keys.
Result<Attached> JoinNewKeyring();

// Empties every capability set for good, sets no_new_privs, and reads both back.
Result<Attached> DropCapabilities();

// The same outside a user namespace, where the bounding set may not be this process's to change.
// Under no_new_privs no program regains anything from it, even for uid 0.
Result<Attached> DropHeldCapabilities();

}  // namespace cordon::sandbox
