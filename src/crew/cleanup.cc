#include "cordon/crew/cleanup.h"

#include <unistd.h>

#include <map>

#include "cordon/journal/query.h"
#include "cordon/journal/transfer.h"
#include "cordon/worktree/task_worktree.h"

namespace cordon::crew {
namespace {

// The branch goes too if it is still at `base`.
std::optional<Removal> RemoveWorktreeAt(const journal::Run& run, const journal::ChildEnd& end,
                                        std::string_view base, const Environment& environment,
                                        Removing removing) {
  if (::access(end.worktree.c_str(), F_OK) != 0) return std::nullopt;
  if (end.rescued) {
    return Removal{end.worktree,
                   fmt::format("some of its work did not land; see `cordon explain {}`", run.id)};
  }
  const Status removed = removing == Removing::kReally
                             ? worktree::Remove(end.worktree, end.branch, environment, base)
                             : worktree::CheckRemovable(end.worktree, end.branch, environment);
  return Removal{end.worktree, removed ? "" : removed.error().message};
}

// However its run ended, since nothing will resume it as a task is resumed.
std::optional<Removal> RemoveStandInOf(const journal::Listing& listing,
                                       const Environment& environment, Removing removing) {
  const std::string branch = worktree::StandInBranch(listing.run.id);
  if (StringMember(listing.started, "branch") != branch) return std::nullopt;
  const Result<journal::ChildEnd> end = journal::ReadChildEnd(listing.run);
  if (!end) return std::nullopt;
  return RemoveWorktreeAt(listing.run, *end, end->branch == branch ? end->commit_before : "",
                          environment, removing);
}

}  // namespace

std::optional<Removal> RemoveWorktreeOf(const journal::Child& child, const Environment& environment,
                                        Removing removing) {
  const journal::ChildEnd& end = *child.end;
  if (!child.completed() && ::access(end.worktree.c_str(), F_OK) == 0) {
    return Removal{end.worktree, "its task did not complete"};
  }
  return RemoveWorktreeAt(child.run, end, "", environment, removing);
}

Status RemoveWorktrees(const journal::StateDirectory& state, const Environment& environment,
                       Removing removing, const std::function<void(const Removal&)>& report) {
  // By worktree: the last child to have used it, unless its parent may still want it.
  std::map<std::string, std::optional<journal::Child>> latest;
  for (const std::string& id : CORDON_TRY(state.Ids())) {
    const journal::Listing listing = journal::ListRun(state.At(id));
    if (journal::IsImported(listing.run)) continue;
    if (const auto removal = RemoveStandInOf(listing, environment, removing)) report(*removal);
    if (!journal::IsParent(listing.started)) continue;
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
