#include "check/mirror.h"

#include <algorithm>

#include "config.h"
#include "cordon/base/text.h"
#include "cordon/base/untrusted.h"
#include "discover.h"
#include "snapshot.h"

namespace cordon::worktree::check {
namespace {

// "main" of "main~2".
std::string NameIn(const std::string& revision) {
  return revision.substr(0, std::min(revision.find_first_of("~^"), revision.find("@{")));
}

// What `@{upstream}` needs. The caches hold copies of parents and trees that git does not check.
std::string SettingsFor(const Config& local) {
  std::vector<Setting> settings = {{"core", "", "commitgraph", "false"},
                                   {"core", "", "multipackindex", "false"}};
  for (const Setting& setting : local.settings) {
    const std::string shape = setting.Shape();
    if (shape == "branch.*.remote" || shape == "branch.*.merge" || shape == "remote.*.fetch") {
      settings.push_back(setting);
    }
  }
  return FormatConfig(settings);
}

}  // namespace

const Version& VersionAt(const TreeListing& files, const std::string& path) {
  static const Version kNothing;
  const auto found = files.find(path);
  return found == files.end() ? kNothing : found->second;
}

bool HasDirectory(const TreeListing& files, const std::string& path) {
  const auto next = files.lower_bound(path + '/');
  return next != files.end() && IsAtOrBelow(next->first, path);
}

Result<std::unique_ptr<Mirror>> Mirror::Of(const Path& root, const Repository& repository,
                                           const Environment& environment) {
  Path parent = Lookup(environment, "TMPDIR");
  if (!parent.is_absolute() || IsWithin(parent, root)) parent = "/tmp";
  ScratchDirectory scratch = CORDON_TRY(ScratchDirectory::In(parent, "cordon-check"));
  std::unique_ptr<Mirror> mirror(new Mirror(std::move(scratch)));
  CORDON_TRY(mirror->Fill(root, repository, environment));
  return mirror;
}

Status Mirror::Fill(const Path& root, const Repository& repository,
                    const Environment& environment) {
  const Config local = CORDON_TRY(LoadRepositoryConfig(repository, environment));
  manifest_.root = root;
  manifest_.untrusted = UntrustedPlaces(root, Relatives({root, repository}), {}, environment);
  Checkout& described =
      manifest_.checkouts.emplace_back(CORDON_TRY(DescribeCheckout(repository, local)));
  described.commit = repository.commit;
  described.head = repository.branch.empty()
                       ? repository.commit
                       : fmt::format("ref: {}{}", kBranchPrefix, repository.branch);
  quarantine_ = CORDON_TRY(
      Quarantine::Make(manifest_, 0, Store(journal::Run{.directory = scratch()}), environment));

  const Path& directory = quarantine_->directory();
  const Fd config = CORDON_TRY(Open(directory / "config", O_WRONLY | O_APPEND));
  CORDON_TRY(WriteAll(config.get(), SettingsFor(local)));
  shallow_ = CORDON_TRY(ReadUserFile(directory / "shallow"));
  return CopyRefs();
}

Status Mirror::CopyRefs() {
  const Refs real = CORDON_TRY(ReadRealRefs(checkout()));
  for (const auto& [name, value] : real) {
    if (std::string id = Resolve(real, value); !id.empty()) refs_.emplace(name, std::move(id));
  }
  const Path& directory = quarantine_->directory();
  Tree own = CORDON_TRY(Tree::At(checkout().git_directory));
  for (const char* name : {"FETCH_HEAD", "ORIG_HEAD"}) {
    if (const auto text = own.Read(name, kMaxConfigSize)) {
      CORDON_TRY(WriteFile(directory / name, *text));
    }
  }
  CORDON_TRY(WriteFile(directory / "HEAD", checkout().head + '\n'));
  return WriteFile(directory / "packed-refs", FormatPackedRefs(refs_));
}

// Git would take a tag named "origin/main" for the branch, with no more than a warning.
Status Mirror::RefuseAmbiguous(const std::string& revision) const {
  const std::string name = NameIn(revision);
  std::vector<std::string> meanings;
  ObjectIds ids;
  for (const char* prefix : {"refs/", "refs/tags/", "refs/heads/", "refs/remotes/"}) {
    const auto ref = refs_.find(prefix + name);
    if (ref == refs_.end()) continue;
    meanings.push_back(ref->first);
    ids.insert(ref->second);
  }
  if (ids.size() < 2 || IsObjectId(name) || name == "HEAD" || refs_.contains(name)) return {};
  return Fail("{} could be {}: give --base the one that you mean", name, Join(meanings, " or "));
}

// A clone of one branch fetches no other unless it is told where to put it.
std::string Mirror::FetchCommand(const std::string& revision) const {
  std::string name = NameIn(revision);
  for (const std::string_view prefix : {"refs/remotes/", "refs/heads/"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  const std::string first = name.substr(0, name.find('/'));
  const bool tracking = first != name && std::ranges::count(checkout().remotes, first) > 0;
  std::vector<std::string> words = {"git", "fetch"};
  if (!shallow_.empty()) words.emplace_back("--unshallow");
  words.push_back(tracking ? first : "origin");
  if (tracking) {
    words.push_back(fmt::format("+{}:refs/remotes/{}", Inside(first, name), name));
  } else if (IsObjectId(name)) {
    words.push_back(name);
  } else if (!name.ends_with("HEAD") && !refs_.contains(std::string(kBranchPrefix) + name) &&
             name.find_first_not_of("0123456789abcdef@") != std::string::npos) {
    words.push_back(fmt::format("{0}:{0}", name));
  }
  return ShellJoin(words);
}

Result<std::string> Mirror::FindCommit(const std::string& revision) const {
  CORDON_TRY(RefuseAmbiguous(revision));
  auto id = git().Line({"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"});
  if (id && IsObjectId(*id)) return id;
  // The fault may be git's own.
  CORDON_TRY(git().Run({"rev-parse", "--git-dir"}));
  if (shallow_.empty() && checkout().remotes.empty()) return Fail("{} names no commit", revision);
  return Fail("this {}clone lacks the commit {}; to get it, run `{}`",
              shallow_.empty() ? "" : "shallow ", revision, FetchCommand(revision));
}

Result<std::vector<std::string>> Mirror::MergeBases(const std::string& base,
                                                    const std::string& revision) const {
  if (const auto output = git().Run({"merge-base", "--all", base, checkout().commit})) {
    const std::vector<std::string_view> ids = RecordsOf(*output, '\n');
    return std::vector<std::string>(ids.begin(), ids.end());
  }
  if (shallow_.empty()) return Fail("HEAD shares no history with {}", revision);
  return Fail("this shallow clone lacks the commit where HEAD left {}; to get it, run `{}`",
              revision, FetchCommand(revision));
}

Result<ObjectIds> Mirror::OwnCommits(const std::string& base, const std::string& revision) const {
  const std::string output = CORDON_TRY(git().Run({"rev-list", checkout().commit, "^" + base}));
  const std::vector<std::string_view> ids = RecordsOf(output, '\n');
  const bool cut = std::ranges::any_of(
      ids, [&](std::string_view id) { return shallow_.find(id) != std::string::npos; });
  if (!cut) return ObjectIds(ids.begin(), ids.end());
  return Fail("this shallow clone lacks some of the commits since {}; to get them, run `{}`",
              revision, FetchCommand(revision));
}

Status Mirror::Prefetch(const ObjectIds& ids) {
  ObjectIds wanted = ids;
  std::erase_if(wanted, [&](const std::string& id) { return blobs_.contains(id); });
  blobs_.merge(CORDON_TRY(quarantine_->ReadBlobs(wanted)));
  return {};
}

const std::string* Mirror::Blob(const std::string& id) const {
  const auto found = blobs_.find(id);
  return found == blobs_.end() ? nullptr : &found->second;
}

Result<std::string> Mirror::Require(const std::string& id, const std::string& path) {
  if (Blob(id) == nullptr) CORDON_TRY(Prefetch({id}));
  if (const std::string* content = Blob(id)) return *content;
  return Fail("this partial clone lacks a version of {}; to get it, run `git cat-file -s {}`", path,
              id);
}

}  // namespace cordon::worktree::check
