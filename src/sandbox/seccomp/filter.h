#pragma once

#include "checklist.h"
#include "cordon/base/fd.h"

namespace cordon::sandbox {

// The filter has two halves. The first still lets pid 1 build the file tree.
Status LoadAllowList();
// A worker whose files get root's group is also kept from making set-group-ID programs.
Result<Attached> CompleteSeccompFilter(bool root_group);

struct BrokerFilter {
  // Below ABI 6.
  bool old_landlock = false;
  // Whether the broker is also asked by access and statx.
  bool lookups = false;
};

// For the Landlock back end. Returns the descriptor from which the broker takes calls.
Result<Fd> LoadBrokerFilter(BrokerFilter variant);

}  // namespace cordon::sandbox
