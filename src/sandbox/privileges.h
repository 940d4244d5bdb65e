#pragma once

#include "checklist.h"

namespace cordon::sandbox {

// Namespaces do not replace the session keyring, and whoever holds it can use its keys.
Result<Attached> JoinNewKeyring();

// Empties every capability set for good, sets no_new_privs, and reads both back.
Result<Attached> DropCapabilities();

}  // namespace cordon::sandbox
