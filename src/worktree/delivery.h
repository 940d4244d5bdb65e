#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "real_repository.h"
#include "staging.h"
#include "sweep.h"

namespace cordon::worktree {

// What all the steps of a landing share.
struct LandingSite {
  const journal::Run& run;
  const Environment& environment;
  const Store& store;
  const Manifest& manifest;
  const Protection& protection;
  Tree& tree;
  Report& report;
  // The run is long over, and the worktree may have moved on.
  bool late = false;
};

// One checkout's work, on its way from the private git directory to the real one.
class Delivery {
 public:
  // Imports the work into quarantine and judges it. Reads the real repository, and runs no git
  // there.
  // `named` are the commits that the parent's gitlinks name.
  static Result<Delivery> Prepare(const LandingSite& site, std::size_t number, Tree& view,
                                  Work work, const ObjectIds& named);

  const Checkout& checkout() const { return quarantine_.checkout(); }

  // The commits of the submodule at `path` that the worker has committed or staged here.
  ObjectIds GitlinksTo(const std::string& path) const;
  // Refuses what names a refused commit of `submodule`, which `git submodule update` would check
  // out.
  void Inherit(const Delivery& submodule);

  // For the paths that are keys already and lie in this checkout.
  Status FindPrecedents(Precedents& precedents) const;

  // Call after the sweep, which restores any configuration that lies in the tree.
  Status Land();

 private:
  Delivery(const LandingSite& site, Quarantine quarantine, RealRepository repository, Work work);

  const std::string& LaunchCommit() const { return checkout().commit; }
  std::string RealCommit() const { return Resolve(real_.refs, real_.head); }

  Status Import(std::size_t number, Tree& view, const ObjectIds& named);
  const StagedChange* StagedAt(const std::string& path) const;
  Status ImportWhatIsSound(ObjectIds& tips, const ObjectIds& users);
  Result<std::vector<Move>> MoveRefs();
  Status TryMoves(const std::vector<Move>& moves) const;
  Status KeepDropped(const std::vector<Move>& moves) const;
  void Record(const Move& move) const;
  Status LandIndex(const TreeListing& before, const TreeListing& after);

  const LandingSite& site_;
  Quarantine quarantine_;
  RealRepository repository_;
  Work work_;
  RealState real_;
  History history_;
  std::map<std::string, std::string> commits_;
  // Nothing when the worker's index is of no use, and the real one should follow HEAD.
  std::optional<StagedChanges> staged_;
  std::map<std::string, Refusal> refused_gitlinks_;  // by path
};

}  // namespace cordon::worktree
