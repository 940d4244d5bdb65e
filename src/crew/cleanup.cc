#include "cordon/crew/cleanup.h"

#include <unistd.h>

#include <map>

#include "cordon/journal/query.h"
#include "cordon/journal/transfer.h"
#include "cordon/worktree/task_worktree.h"

namespace cordon::crew {

std::optional<Removal> RemoveWorktreeOf(const journal::Child& child, const Environment& environment,
                                        Removing removing) {
  const journal::ChildEnd& end = *child.end;
  if (::access(end.worktree.c_str(), F_OK) != 0) return std::nullopt;
  Removal removal{end.worktree};
  if (!child.completed()) {
    removal.hold = "its task did not complete";
  } else if (end.rescued) {
    removal.hold =
        fmt::format("some of its work did not land; see `cordon explain {}`", child.run.id);
  } else {
    const auto remove = removing == Removing::kReally ? worktree::Remove : worktree::CheckRemovable;
    const Status removed = remove(end.worktree, end.branch, environment);
    if (!removed) removal.hold = removed.error().message;
  }
  return removal;
}

Status RemoveWorktrees(const journal::StateDirectory& state, const Environment& environment,
                       Removing removing, const std::function<void(const Removal&)>& report) {
  // By worktree: the last child to have used it, unless its parent may still want it.
  std::map<std::string, std::optional<journal::Child>> latest;
  for (const std::string& id : CORDON_TRY(state.Ids())) {
    const journal::Listing listing = journal::ListRun(state.At(id));
    if (!journal::IsParent(listing.started) || journal::IsImported(listing.run)) continue;
    for (const journal::Child& child : CORDON_TRY(journal::ReadChildren(listing.run.journal()))) {
      if (!child.end) continue;
      latest[child.end->worktree] = listing.unsealed ? std::nullopt : std::optional(child);
    }
  }
  for (const auto& [worktree, child] : latest) {
    if (!child) continue;
    if (const auto removal = RemoveWorktreeOf(*child, environment, removing)) report(*removal);
  }
  return {};
}

}  // namespace cordon::crew
