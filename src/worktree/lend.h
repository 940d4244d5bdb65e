#pragma once

#include "manifest.h"
#include "report.h"

// Without mounts, the worktree itself is rearranged for the length of a run. See Lend.
namespace cordon::worktree {

// Where the worker finds a real path of the repository's, which may have moved.
Path PlaceDuringRun(const Path& path, const Manifest& manifest, const Store& store);

// The `.git` of a tree that is lent is the worker's to rewrite, and says nothing that can be
// trusted. This refuses `root` if it is, holds or lies in such a tree.
Status CheckNotLent(const Path& root, const journal::Run& run);

// Whether it is what the `.git` of a lent tree names, unless the worker has changed that.
bool IsPrivateGitDirectory(const Path& path);
Failure AlreadyLent(const Path& root);

// Puts back all that was moved. It may be repeated after a crash at any point.
Status TakeBack(Manifest& manifest, const Store& store, Report& report);

}  // namespace cordon::worktree
