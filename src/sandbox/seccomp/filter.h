#pragma once

#include "checklist.h"

namespace cordon::sandbox {

// The filter for a root caller also keeps the worker from making set-group-ID files.
Result<Attached> LoadSeccompFilter(bool root_caller);

}  // namespace cordon::sandbox
