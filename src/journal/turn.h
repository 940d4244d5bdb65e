#pragma once

#include "cordon/base/file.h"
#include "cordon/journal/records.h"

namespace cordon::journal {

// The body that was forwarded for a model_turn, put together from the parts that it and earlier
// turns recorded. Null when the profile kept none.
Result<Json> RebuildRequest(const Path& journal, const Json& model_turn);

}  // namespace cordon::journal
