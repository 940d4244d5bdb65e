#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cordon/journal/records.h"
#include "cordon/journal/state_directory.h"
#include "cordon/profile/profile.h"
#include "cordon/sandbox/plan.h"
#include "cordon/worktree/worktree.h"

// The worker's view of its worktree and of git. It is kept in the run's directory.
namespace cordon::worktree {

struct Blueprint;

struct View {
  Worktree worktree;
  journal::Run run;
  // The tree, its read-only and hidden parts, and the private git directories.
  std::vector<sandbox::Mount> mounts;
  Environment environment;
  std::vector<journal::Control> controls;
  // Globs for what is protected besides the profile's list, such as an in-tree core.hooksPath.
  std::vector<std::string> also_protected;
  // The git directory lies in the tree, where the Landlock back end cannot protect it.
  bool needs_linked_worktree = false;
  std::shared_ptr<const Blueprint> blueprint;
};

// Changes nothing. `home` is the worker's. The host's git takes nothing from `untrusted`.
Result<View> PlanView(const Worktree& worktree, const profile::Profile& profile,
                      const journal::Run& run, const Environment& environment, const Path& home,
                      const std::vector<Path>& untrusted);

// Keeps other writing runs out of the worktree and its submodules. A view that cannot write takes
// no lock.
Result<std::vector<Fd>> LockView(const View& view);

// Makes the sources of the view's mounts, and no more, so that the sandbox's set-up can begin.
Status MakeMountSources(const View& view);

// Fills them, and saves all that landing will need. Runs beside the sandbox's set-up.
Status Populate(const View& view);

// For the Landlock back end, which has no mounts: moves each `.git`, and what is hidden, to the
// run's directory, and leaves a `.git` file that names the private git directory. Landing undoes
// it. Call after Populate and before the sandbox is made.
Status Lend(const View& view);

// Makes what the sweep needs proof against a loss of power now, not when the kernel next writes
// back.
Status SyncView(const View& view);

// Saves uncommitted work, if there is any, under refs/cordon/<run>/before, and copies the files
// that git does not hold.
Result<std::optional<journal::KeptRef>> SaveUncommitted(const View& view,
                                                        const Environment& environment);

}  // namespace cordon::worktree
