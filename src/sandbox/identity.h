#pragma once

#include "bind_sources.h"
#include "namespaces.h"

// Who the worker is to the host's kernel. An ordinary caller's worker is that caller. Root's must
// not be root, who owns the system's files and is exempt from limits even with no capability.
namespace cordon::sandbox {

struct Identity {
  Ids host;
  bool root_caller = false;
  // The worker runs as a uid that owns nothing, and the user's binds show their owner's files as
  // its own. Only root outside the sandbox can make such mounts, so the supervisor opens the binds.
  bool stranger = false;
};

Identity CallersIdentity();
Identity StrangersIdentity();

// The supervisor's part for a stranger, which fails where idmapped mounts are not to be had.
Status MapStranger(pid_t init, Ids inside, Ids host);
Status MapUsersBinds(const Layout& layout, const BindSources& sources, Ids stranger);

// A stranger's new files get the group of the bind they are in. This says whether that is root's in
// any place that other users can reach, where a set-group-ID program would lend it to them.
bool WritesAsRootsGroup(const Layout& layout, const BindSources& sources);

// pid 1's part.
Status BecomeStranger(Ids inside);

// For a worker that stays root, since root with no capabilities cannot write another user's files.
Status CheckRootCanWrite(const Layout& layout, const Error& why_no_stranger);

}  // namespace cordon::sandbox
