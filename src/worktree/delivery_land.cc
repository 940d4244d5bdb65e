#include <unistd.h>

#include <algorithm>

#include "cordon/base/text.h"
#include "delivery.h"

namespace cordon::worktree {
namespace {

std::string ShortName(std::string_view ref) {
  return std::string(ref.starts_with(kBranchPrefix) ? ref.substr(kBranchPrefix.size()) : "");
}

std::string Whereabouts(const Checkout& checkout) {
  return checkout.path.empty() ? "" : fmt::format("in submodule {}: ", checkout.path);
}

std::string ReflogReason(const journal::Run& run) {
  return fmt::format("cordon: run {}", run.id);
}

// The worker could not write a hidden file when a rebase changed it, so the host's copy is stale.
// It is brought up to date unless the user has edited it.
Status RefreshHidden(Tree& tree, const Quarantine& quarantine, const std::string& path,
                     const StagedChange& change) {
  const auto blobs = CORDON_TRY(
      quarantine.ReadBlobs(BlobsOf({{"before", {.after = change.before}}, {"after", change}})));
  const auto content = [&](const Stages& stages) {
    const auto blob = stages.contains(0) ? blobs.find(stages.at(0).id) : blobs.end();
    return blob == blobs.end() ? nullptr : &blob->second;
  };
  const std::string* before = content(change.before);
  const std::string* after = content(change.after);
  if (before ? !Holds(tree, path, change.before.at(0).mode, *before)
             : tree.Stat(path).has_value()) {
    return {};
  }
  if (before && (after || change.after.empty())) {
    const Fd parent = CORDON_TRY(tree.OpenDirectoryToChange(ParentOf(path)));
    if (::unlinkat(parent.get(), NameOf(path).c_str(), 0) != 0) {
      return FailErrno("cannot update {}", path);
    }
  }
  return after ? tree.Create(path, change.after.at(0).mode, *after) : Status();
}

}  // namespace

Status Delivery::Land() {
  if (!work_.Changed(checkout())) return {};
  CORDON_TRY(quarantine_.Deliver(repository_.git()));
  const std::vector<Move> moves = CORDON_TRY(MoveRefs());
  for (const Move& move : moves) Record(move);
  if (const Move* move = FindStranded(moves, checkout(), history_)) {
    site_.report.Stranded(fmt::format("the worker's commits did not land, and are kept as {}: {}",
                                      move->kept_as, move->refusal->reason));
  }
  site_.report.Check(KeepDropped(moves));
  real_ = CORDON_TRY(repository_.ReadHead());
  if (checkout().path.empty()) {
    site_.report.landed().branch = ShortName(TargetOf(real_.head));
    site_.report.landed().commit_after = RealCommit();
  }

  const std::string tip = Resolve(work_.refs, work_.head);
  if (site_.late && RealCommit() != tip && RealCommit() != LaunchCommit()) return {};

  // The user may have pruned the commit that was checked out at launch.
  const TreeListing before = quarantine_.ListFiles(LaunchCommit()).value_or(TreeListing());
  const TreeListing after =
      RealCommit() == LaunchCommit() ? before : CORDON_TRY(quarantine_.ListFiles(RealCommit()));
  CORDON_TRY(LandIndex(before, after));
  const bool in_step = RealCommit() == tip && !work_.rebasing;
  return in_step ? repository_.Conclude(work_.concluded) : Status();
}

// A failure means that a ref has just moved, or stays locked. The last attempt moves nothing, and
// keeps everything.
Result<std::vector<Move>> Delivery::MoveRefs() {
  constexpr int kAttempts = 2;
  MoveFacts facts{checkout(), work_,    real_,
                  history_,   commits_, fmt::format("{}{}/", kKeptPrefix, site_.run.id)};
  // Other worktrees, of which there may be thousands, have no bearing on the worker's own branch.
  const bool strays =
      work_.head != checkout().head || std::ranges::any_of(work_.refs, [&](const auto& ref) {
        return !work_.launch_refs.contains(ref.first);
      });
  for (int attempt = 1;; ++attempt) {
    if (strays) real_.busy = repository_.ReadBusyBranches();
    std::vector<Move> moves = PlanMoves(facts);
    const Status moved = TryMoves(moves);
    if (moved) return moves;
    if (facts.obstacle) return Failure(moved.error());
    if (attempt == kAttempts) facts.obstacle = Refusal{"ref-locked", moved.error().message};
    real_ = CORDON_TRY(repository_.Read());
  }
}

Status Delivery::TryMoves(const std::vector<Move>& moves) const {
  const std::string reason = ReflogReason(site_.run);
  std::vector<Move> due;
  std::ranges::copy_if(moves, std::back_inserter(due), [&](const Move& move) {
    return !move.refusal &&
           move.to != (move.ref == "HEAD" ? real_.head : ValueOf(real_.refs, move.ref));
  });
  CORDON_TRY(repository_.Keep(moves, reason));
  CORDON_TRY(repository_.MoveBranches(due, reason));
  if (due.empty() || due.back().ref != "HEAD") return {};
  return repository_.MoveHead(due.back(), reason);
}

// A worker may reset or rewrite its branch, and a reflog expires. So the old tip is kept if it has
// a change that is on no other ref, and that was not merely rebased. Any merge may hold a
// resolution made by hand.
Status Delivery::KeepDropped(const std::vector<Move>& moves) const {
  const auto own = std::ranges::find(moves, checkout().own_branch, &Move::ref);
  if (own == moves.end() || own->refusal || own->from.empty() ||
      history_.Reach({own->to}).contains(own->from)) {
    return {};
  }
  ObjectIds others;
  for (const auto& [name, value] : real_.refs) {
    if (name != own->ref && IsObjectId(value) && !name.starts_with(kKeptPrefix)) {
      others.insert(value);
    }
  }
  const std::string dropped = CORDON_TRY(quarantine_.git().Run(
      {"rev-list", "--max-count=1", "--cherry-pick", "--left-only", "--ignore-missing",
       fmt::format("{}...{}", own->from, own->to), "--stdin"},
      {.input = RevisionLines({}, others)}));
  if (dropped.empty()) return {};
  const std::string ref = fmt::format("{}{}/branch/before", kKeptPrefix, site_.run.id);
  CORDON_TRY(
      repository_.Keep({{.kept_as = ref, .kept_commit = own->from}}, ReflogReason(site_.run)));
  site_.report.Kept(
      {ref, own->from,
       fmt::format("{}{} as it was, with commits of yours that the worker dropped or changed",
                   Whereabouts(checkout()), ShortName(own->ref))});
  return {};
}

void Delivery::Record(const Move& move) const {
  Report& report = site_.report;
  const std::string& submodule = checkout().path;
  Json subject = SubjectIn(checkout(), {{"ref", move.ref}, {"from", move.from}, {"to", move.to}});
  if (move.refusal) {
    if (!move.kept_as.empty()) {
      subject["kept_as"] = move.kept_as;
      report.Kept({move.kept_as, move.kept_commit, Whereabouts(checkout()) + move.refusal->reason,
                   move.refusal->remedy});
    }
    report.Deny(std::move(subject), *move.refusal);
  } else if (move.ref == "HEAD" || move.ref == checkout().own_branch) {
    report.Allow(std::move(subject), "own-branch",
                 fmt::format("{} is the worktree's own", move.ref));
  } else {
    report.Allow(std::move(subject), "new-branch", fmt::format("{} is new", move.ref));
    if (submodule.empty()) report.landed().new_branches.push_back(ShortName(move.ref));
  }
}

// `before` and `after` are the files of HEAD at launch and now.
Status Delivery::LandIndex(const TreeListing& before, const TreeListing& after) {
  StagedChanges changes = staged_ ? *staged_ : CompareStaged(StagedFrom(before), StagedFrom(after));
  for (auto& [inner, change] : changes) {
    const std::string path = Below(checkout().path, inner);
    const Stages committed = StagesOf(after, inner);
    std::optional<Refusal> refusal = site_.protection.JudgeChange(path, 0);
    for (const auto& [stage, version] : change.after) {
      if (!refusal) refusal = site_.protection.JudgeChange(path, version.mode);
    }
    if (refused_gitlinks_.contains(path)) refusal = refused_gitlinks_.at(path);
    if (refusal && change.after != committed) {
      refusal->reason += ", so it is not staged";
      site_.report.Deny(SubjectIn(checkout(), {{"index", inner}}), *refusal);
      change.after = committed == StagesOf(before, inner) ? change.before : committed;
    }
    if (change.after == change.before) continue;
    if (site_.protection.IsHidden(path)) {
      CORDON_TRY(RefreshHidden(site_.tree, quarantine_, path, change));
    }
    change.left_out = checkout().sparse && !site_.tree.Stat(path);
    site_.report.Changed(path);
  }
  std::erase_if(changes,
                [](const auto& entry) { return entry.second.after == entry.second.before; });
  if (changes.empty()) return {};
  return repository_.EditIndex(
      [&](const std::string& text) { return ApplyStaged(quarantine_, text, changes); });
}

}  // namespace cordon::worktree
