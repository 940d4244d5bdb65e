#include <algorithm>

#include "delivery.h"

namespace cordon::worktree {
namespace {

// The commits that are the user's own. What earlier workers left under refs/cordon is not.
Result<ObjectIds> UserCommits(const Quarantine& quarantine, const Work& work, const RealState& real,
                              const ObjectIds& tips) {
  // Git reads every commit that it is to stop at. Where the worker only built on the commit that it
  // was given, that one serves for them all. If the staged files lie about it, a commit of the
  // user's is judged as the worker's, and never the reverse.
  const std::string& launch = quarantine.checkout().commit;
  if (!launch.empty() && quarantine.AreAllNew(tips, {launch})) return ObjectIds{launch};

  ObjectIds ids;
  for (const Refs* refs : {&work.launch_refs, &real.refs}) {
    for (const auto& [name, value] : *refs) {
      if (IsObjectId(value) && !name.starts_with(kKeptPrefix)) ids.insert(value);
    }
  }
  for (const std::string& head : {quarantine.checkout().head, real.head}) {
    if (IsObjectId(head)) ids.insert(head);
  }
  ObjectIds commits;
  for (const auto& [id, commit] : CORDON_TRY(quarantine.CommitsOf(ids))) commits.insert(commit);
  return commits;
}

// By their paths in the worktree.
Result<TreeListing> ListSuspects(const Quarantine& quarantine, const std::string& commit,
                                 const Precedents& precedents) {
  TreeListing suspects;
  for (const auto& [inner, version] : CORDON_TRY(quarantine.ListFiles(commit))) {
    const std::string path = Below(quarantine.checkout().path, inner);
    if (precedents.contains(path)) suspects.emplace(path, version);
  }
  return suspects;
}

Version VersionIn(const TreeListing& files, const std::string& path) {
  const auto found = files.find(path);
  return found == files.end() ? Version() : found->second;
}

}  // namespace

Delivery::Delivery(const LandingSite& site, Quarantine quarantine, RealRepository repository,
                   Work work)
    : site_(site),
      quarantine_(std::move(quarantine)),
      repository_(std::move(repository)),
      work_(std::move(work)) {}

Result<Delivery> Delivery::Prepare(const LandingSite& site, std::size_t number, Tree& view,
                                   Work work, const ObjectIds& named) {
  auto repository = CORDON_TRY(RealRepository::At(site.manifest, number, site.environment));
  auto quarantine =
      CORDON_TRY(Quarantine::Make(site.manifest, number, site.store, site.environment));
  Delivery delivery(site, std::move(quarantine), std::move(repository), std::move(work));
  delivery.real_ = CORDON_TRY(delivery.repository_.Read());
  CORDON_TRY(delivery.Import(number, view, named));
  return delivery;
}

Status Delivery::Import(std::size_t number, Tree& view, const ObjectIds& named) {
  CORDON_TRY(quarantine_.Stage(view));
  if (!work_.index) {
    staged_.emplace();
  } else if (!work_.index->empty() && !work_.rebasing) {
    const std::string launch =
        ReadFile(site_.store.launch_index(number), kMaxIndexSize).value_or("");
    const Staged before = CORDON_TRY(ReadStaged(quarantine_, launch, site_.store.directory));
    const auto after = ReadStaged(quarantine_, *work_.index, view.path());
    if (after) staged_ = CompareStaged(before, *after);
  }

  ObjectIds tips = TipsOf(work_);
  tips.merge(CORDON_TRY(quarantine_.ClaimedCommits(named)));
  const ObjectIds users = CORDON_TRY(UserCommits(quarantine_, work_, real_, tips));
  CORDON_TRY(ImportWhatIsSound(tips, users));
  commits_ = CORDON_TRY(quarantine_.CommitsOf(tips));
  ObjectIds tip_commits;
  for (const auto& [id, commit] : commits_) tip_commits.insert(commit);
  const std::string launch = users.contains(LaunchCommit()) ? LaunchCommit() : "";
  const ChangeRules rules{quarantine_, site_.protection, site_.manifest.inventory, launch};
  history_ = CORDON_TRY(History::Read(rules, tip_commits, users));

  const ObjectIds held = history_.Reach(TipsOf(work_));
  for (const std::string& id : named) {
    if (!history_.IsOwn(id) || held.contains(id)) continue;
    work_.loose_ends.push_back(
        {fmt::format("gitlink-{}", work_.loose_ends.size()), id, LooseEnd::Kind::kGitlink});
  }
  return {};
}

const StagedChange* Delivery::StagedAt(const std::string& path) const {
  if (!staged_ || !IsAtOrBelow(path, checkout().path)) return nullptr;
  const auto found = staged_->find(Inside(checkout().path, path));
  return found == staged_->end() ? nullptr : &found->second;
}

ObjectIds Delivery::GitlinksTo(const std::string& path) const {
  ObjectIds ids = history_.GitlinksTo(path);
  if (const StagedChange* change = StagedAt(path)) {
    for (const auto& [stage, version] : change->after) {
      if (version.mode == kGitlinkMode) ids.insert(version.id);
    }
  }
  return ids;
}

void Delivery::Inherit(const Delivery& submodule) {
  const std::string& path = submodule.checkout().path;
  history_.Inherit(path, submodule.history_);
  if (const StagedChange* change = StagedAt(path)) {
    for (const auto& [stage, version] : change->after) {
      if (const auto refusal = submodule.history_.Judge(version.id)) {
        refused_gitlinks_[path] = *refusal;
      }
    }
  }
}

// One bad tip must not cost the rest. It makes the landing incomplete, so its data stays.
Status Delivery::ImportWhatIsSound(ObjectIds& tips, const ObjectIds& users) {
  const auto import_all = [&] {
    ObjectIds wanted = staged_ ? BlobsOf(*staged_) : ObjectIds();
    wanted.insert(tips.begin(), tips.end());
    return quarantine_.Import(wanted, users);
  };
  if (import_all()) return {};

  constexpr std::size_t kMostTriedAlone = 64;
  std::vector<std::string> candidates(tips.begin(), tips.end());
  std::ranges::stable_partition(candidates, [&](const std::string& id) {
    return id == ValueOf(work_.refs, checkout().own_branch) ||
           id == Resolve(work_.refs, work_.head);
  });
  tips.clear();
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const Status sound =
        i < kMostTriedAlone ? quarantine_.Import({candidates[i]}, users) : Fail("too many to try");
    if (sound) {
      tips.insert(candidates[i]);
    } else {
      site_.report.Check(
          Fail("{} is invalid, or built on objects that the repository no longer has: {}",
               candidates[i], sound.error().message));
    }
  }
  if (import_all()) return {};
  site_.report.Check(Fail("the worker's index names objects that are missing or invalid"));
  staged_.reset();
  return import_all();
}

Status Delivery::FindPrecedents(Precedents& precedents) const {
  constexpr std::size_t kMostBases = 16;
  // A tip with nothing held against it has only the user's versions of protected files.
  const std::string tip = Resolve(work_.refs, work_.head);
  const bool imported = commits_.contains(tip);
  const bool follows = imported && !history_.Judge(tip) && !work_.rebasing && tip != LaunchCommit();
  const std::string head = follows ? tip : RealCommit();
  ObjectIds commits = {LaunchCommit(), RealCommit(), head};
  for (const std::string& id : imported ? history_.Reach({tip}) : ObjectIds()) {
    if (!history_.IsOwn(id) && commits.size() < kMostBases) commits.insert(id);
  }

  std::map<std::string, TreeListing> listings;
  ObjectIds blobs;
  for (const std::string& commit : commits) {
    listings[commit] = CORDON_TRY(ListSuspects(quarantine_, commit, precedents));
    for (const auto& [path, version] : listings[commit]) blobs.insert(version.id);
  }
  auto contents = CORDON_TRY(quarantine_.ReadBlobs(blobs));
  contents[""] = "";
  for (auto& [path, precedent] : precedents) {
    const Version launch = VersionIn(listings[LaunchCommit()], path);
    precedent.tracked |= launch.mode != 0;
    for (const std::string& commit : commits) {
      const Version version = VersionIn(listings[commit], path);
      if ((version.mode == 0 && launch.mode == 0) || !contents.contains(version.id)) continue;
      precedent.accepted.push_back({version.mode, contents[version.id]});
      if (commit == head && version != launch) precedent.expected = precedent.accepted.back();
    }
  }
  return {};
}

}  // namespace cordon::worktree
