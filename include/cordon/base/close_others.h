#pragma once

#include <vector>

#include "cordon/base/result.h"

namespace cordon {

// Closes every descriptor but the standard streams and `kept`, behind their owners' backs. So it is
// only for a forked process that never returns to them.
Status CloseOthers(std::vector<int> kept);

}  // namespace cordon
