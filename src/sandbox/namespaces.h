#pragma once

#include <sys/types.h>

#include <string>

#include "checklist.h"
#include "cordon/base/fd.h"

// `proc` is always a descriptor of a writable /proc.
namespace cordon::sandbox {

struct Ids {
  uid_t uid = 0;
  gid_t gid = 0;
};

struct Cloned {
  pid_t pid = 0;  // 0 in the new process
  Fd pidfd;
};

// Like fork, into new user and pid namespaces, and into `cgroup` unless that is negative. The new
// process makes the other namespaces, so that the caller does not wait for them.
Result<Cloned> CloneInit(int cgroup);

// From inside a new user namespace, where only the process's own ids can be mapped.
Status MapOwnIds(int proc, Ids inside, Ids outside);

// `flag` is a CLONE_NEW* constant, and `name` the entry in /proc/self/ns.
Result<Attached> Unshare(int proc, int flag, const char* name);
Result<Attached> UnshareMounts(int proc);
Result<Attached> UnshareHostname(int proc, const std::string& hostname);
Result<Attached> CheckPidNamespace(int proc);

// Moves to a user namespace below the one that owns the others, and so gives up all authority over
// them. It uses up the allowance, so that no further one can be made.
Result<Attached> NestUserNamespace(int proc, Ids ids);

// Adds the fix, if the error is how this host refuses user namespaces or what is done in them.
Error ExplainRefusal(const Error& error);

}  // namespace cordon::sandbox
