#include "cordon/worktree/land.h"

#include <unistd.h>

#include <algorithm>
#include <ranges>

#include "cordon/base/log.h"
#include "delivery.h"
#include "lend.h"
#include "lfs.h"
#include "locks.h"
#include "originals.h"
#include "save.h"
#include "set_aside.h"
#include "uncommitted.h"

namespace cordon::worktree {
namespace {

// A submodule that was first checked out during the run has its whole repository in here.
Status SetAsideNewSubmodules(const LandingSite& site, const Checkout& checkout, Tree& view) {
  if (CORDON_TRY(view.FilesBelow("modules")).empty()) return {};
  const Path place = CORDON_TRY(SetAside(view, "modules", site.store));
  const Refusal refusal{"new-submodule",
                        "only submodules that were checked out at launch land: run "
                        "`git submodule update --init` first"};
  site.report.Deny(SubjectIn(checkout, {{"path", ".git/modules"}, {"set_aside", place.native()}}),
                   refusal);
  site.report.SetAside({Below(checkout.path, ".git/modules"), place, refusal.reason});
  return {};
}

bool HasSuspects(const Checkout& checkout, const Precedents& precedents) {
  return std::ranges::any_of(
      precedents, [&](const auto& entry) { return IsAtOrBelow(entry.first, checkout.path); });
}

// Adds a delivery, unless the checkout is as it was and nothing else has a question for it.
Status Receive(const LandingSite& site, std::size_t number, const Precedents& precedents,
               std::vector<Delivery>& deliveries) {
  const Checkout& checkout = site.manifest.checkouts[number];
  Tree view = CORDON_TRY(Tree::At(site.store.view(number), Tree::Modes::kOverride));
  Work work = CORDON_TRY(ReadWork(view, checkout, site.store.launch_index(number)));
  DenyTampering(view, checkout, site.report);
  site.report.Check(SetAsideNewSubmodules(site, checkout, view));
  ObjectIds named;
  for (const Delivery& parent : deliveries) named.merge(parent.GitlinksTo(checkout.path));
  if (named.empty() && !HasSuspects(checkout, precedents) && !work.Changed(checkout)) return {};

  deliveries.push_back(CORDON_TRY(Delivery::Prepare(site, number, view, std::move(work), named)));
  return LandLfsObjects(view, checkout);
}

std::vector<Delivery> ReceiveAll(const LandingSite& site, Precedents& precedents) {
  std::vector<Delivery> deliveries;
  for (std::size_t i = 0; i < site.manifest.checkouts.size(); ++i) {
    site.report.Check(Receive(site, i, precedents, deliveries));
  }
  // Innermost first, so that a refusal passes up through every level.
  for (const Delivery& inner : std::views::reverse(deliveries)) {
    for (Delivery& outer : deliveries) {
      if (&outer != &inner && IsAtOrBelow(inner.checkout().path, outer.checkout().path)) {
        outer.Inherit(inner);
      }
    }
  }
  for (const Delivery& delivery : deliveries) {
    if (HasSuspects(delivery.checkout(), precedents)) {
      site.report.Check(delivery.FindPrecedents(precedents));
    }
  }
  return deliveries;
}

void DescribeLaunch(const Checkout& checkout, journal::Landed& landed) {
  const std::string_view ref = TargetOf(checkout.head);
  if (!ref.empty()) landed.branch = ref.substr(kBranchPrefix.size());
  landed.commit_before = landed.commit_after = checkout.commit;
}

// No failure of one step keeps the others from running: above all, the sweep always does.
Status LandManifest(const journal::Run& run, const Environment& environment, const Store& store,
                    const Manifest& manifest, Report& report) {
  if (!manifest.checkouts.empty()) DescribeLaunch(manifest.checkouts.front(), report.landed());
  if (manifest.bounds.writable.empty()) return {};
  Tree tree = CORDON_TRY(Tree::At(manifest.root, Tree::Modes::kOverride));
  const Protection protection = CORDON_TRY(Protection::Compile(manifest.bounds));
  const LandingSite site{run, environment, store, manifest, protection, tree, report};

  report.Check(ReturnHidden(tree, manifest, protection, store, report));
  const auto [suspects, linked] = CORDON_TRY(FindSuspects(tree, manifest, protection));
  Precedents precedents;
  for (const Suspect& suspect : suspects) precedents.try_emplace(suspect.path);
  std::vector<Delivery> deliveries = ReceiveAll(site, precedents);
  Sweep(tree, suspects, precedents, manifest, protection, store, report);
  BreakLinks(tree, linked, store, report);
  if (manifest.lands) {
    for (Delivery& delivery : deliveries) report.Check(delivery.Land());
  }
  if (const Status listed = ReportUncommitted(site); !listed) {
    log::Warning("cannot list the uncommitted changes: {}", listed.error().message);
  }
  report.Check(ReportOriginals(tree, store, report));
  return {};
}

Path DiscardedPlace(const journal::Run& run) {
  return run.directory / "discarded";
}

enum class Locks { kHeld, kLost };

// Fails only for want of the locks.
Result<Landing> LandRun(const journal::Run& run, const Environment& environment, Locks locks) {
  const Store store(run);
  Report report;
  if (auto saved = SavedWork(run)) report.Kept(std::move(*saved));
  auto manifest = LoadManifest(store);
  if (!manifest) {
    report.Check(Failure(manifest.error()));
  } else if (*manifest) {
    // A lent tree admits no other run, and its git directory has to be back before it is locked.
    report.Check(TakeBack(**manifest, store, report));
    std::vector<Fd> retaken;
    if (locks == Locks::kLost) retaken = CORDON_TRY(LockCheckouts(**manifest));
    report.Check(LandManifest(run, environment, store, **manifest, report));
  }
  if (std::string& error = report.landed().error; !error.empty()) {
    error += fmt::format("; the worker's git data is still in {}, for `cordon land {}`",
                         store.directory, run.id);
  }
  return report.Finish();
}

}  // namespace

Landing Land(const journal::Run& run, const Environment& environment) {
  return *LandRun(run, environment, Locks::kHeld);
}

Result<Landing> LandAbandoned(const journal::Run& run, const Environment& environment) {
  return LandRun(run, environment, Locks::kLost);
}

Result<journal::Landed> LandAgain(const journal::Run& run, const Environment& environment) {
  const Store store(run);
  std::optional<Manifest> manifest = CORDON_TRY(LoadManifest(store));
  Report report;
  if (manifest) CORDON_TRY(TakeBack(*manifest, store, report));
  if (!manifest || !manifest->lands || manifest->checkouts.empty()) {
    return Fail("run {} has nothing left to land", run.id);
  }
  const std::vector<Fd> locks = CORDON_TRY(LockCheckouts(*manifest));
  Tree tree = CORDON_TRY(Tree::At(manifest->root));
  const Protection protection = CORDON_TRY(Protection::Compile(manifest->bounds));
  DescribeLaunch(manifest->checkouts.front(), report.landed());
  const LandingSite site{run, environment, store, *manifest, protection, tree, report, true};
  Precedents none;
  for (Delivery& delivery : ReceiveAll(site, none)) report.Check(delivery.Land());
  return report.Finish().landed;
}

Status Discard(const journal::Run& run) {
  const Store store(run);
  if (::rename(store.directory.c_str(), DiscardedPlace(run).c_str()) == 0 || errno == ENOENT) {
    return {};
  }
  // A full disk may have no room for a name. The manifest goes first, or a crash could leave it
  // describing half a view.
  ::unlink(store.manifest().c_str());
  return RemoveTree(store.directory);
}

void RemoveDiscarded(const journal::Run& run) {
  std::ignore = RemoveTree(DiscardedPlace(run));
}

}  // namespace cordon::worktree
