#pragma once

#include "checklist.h"

namespace cordon::sandbox {

// A worker whose files get root's group is also kept from making set-group-ID programs.
Result<Attached> LoadSeccompFilter(bool root_group);

}  // namespace cordon::sandbox
