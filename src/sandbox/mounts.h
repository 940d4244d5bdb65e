#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <utility>

#include "cordon/base/file.h"

// The kernel's descriptor-based mount calls. A mount is prepared while it is attached nowhere, and
// then put on a place that is already open, so no path can change between its check and its use.
namespace cordon::sandbox {

using MountOption = std::pair<const char*, std::string>;

// `attributes` are MOUNT_ATTR_* flags throughout.
Result<Fd> MakeFilesystem(const char* type, std::initializer_list<MountOption> options,
                          unsigned attributes);

// A bind of `path`, or of `directory` itself if that is empty, with all the mounts below it.
Result<Fd> CloneTree(int directory, const Path& path);

// Adds attributes to every mount of a tree, and cuts it off from the host's later mounts.
Status RestrictTree(int tree, std::uint64_t attributes);

// Shows the files' owners through the id map of a user namespace.
Status MapOwners(int tree, int user_namespace);

Status AttachTree(int tree, int place);

// Affects that one mount, and none below it.
Status MakeMountReadOnly(int mount);

// Makes an attached mount the root, and lets go of the old one.
Status PivotInto(int mount);

}  // namespace cordon::sandbox
