#pragma once

#include <optional>
#include <vector>

#include "bind_sources.h"
#include "checklist.h"
#include "namespaces.h"

// Who the worker is to the host's kernel. An ordinary caller's worker is that caller. Root's must
// not be root, who owns the system's files and is exempt from limits even with no capability.
namespace cordon::sandbox {

struct Identity {
  Ids host;
  bool root_caller = false;
  // Set when the worker runs as a stranger, a uid that owns nothing. The user's binds then show
  // their owner's files as the stranger's. Only root outside the sandbox can make such mounts.
  std::optional<BindSources> idmapped;
  // Otherwise, for a root caller: what a stranger could not have read.
  std::vector<Path> sealed;
};

// `layout` is the plan's, without seals.
Result<Identity> ChooseIdentity(const Plan& plan, const Layout& layout, Checklist& checklist);

// The supervisor's part and then pid 1's, for a stranger.
Status MapStranger(pid_t init, Ids inside, Ids host);
Status BecomeStranger(Ids inside);

}  // namespace cordon::sandbox
