#include "cordon/worktree/check.h"

#include <map>
#include <utility>

#include "check/base_profile.h"
#include "check/hazards.h"
#include "check/uncommitted_edits.h"
#include "discover.h"

namespace cordon::worktree::check {
namespace {

// By path and rule. The first stage to show a finding keeps it.
using Findings = std::map<std::pair<std::string, std::string>, Finding>;

// What a checkout is compared with.
struct Baseline {
  std::string commit;
  TreeListing files;
  // Where HEAD left it. Crossed merges leave several such commits.
  std::vector<std::string> forks;
  ObjectIds own_commits;
};

// The check of the repository, or of one of its checked-out submodules.
class Inspection {
 public:
  Inspection(Mirror& mirror, const Baseline& base, std::string prefix, const Judge& judge,
             Findings& findings)
      : mirror_(mirror),
        base_(base),
        prefix_(std::move(prefix)),
        judge_(judge),
        findings_(findings),
        files_(base.files) {}

  Status Commits() {
    const std::string& head = mirror_.checkout().commit;
    if (head != base_.commit) {
      files_.Apply(CORDON_TRY(Diff(fmt::format("{} {}\n", head, base_.commit))));
    }
    std::string net;
    std::string gained;
    for (const std::string& fork : base_.forks) {
      if (fork != head) net += fmt::format("{} {}\n", head, fork);
      if (fork != base_.commit) gained += fmt::format("{} {}\n", base_.commit, fork);
    }
    const Edits committed = CORDON_TRY(Diff(net));
    for (const Edit& edit : CORDON_TRY(Diff(gained))) {
      if (edit.version.mode != 0 && !files_.Has(edit.path)) arrivals_.push_back(edit.path);
    }
    CORDON_TRY(Weigh(committed, Stage::kCommitted));
    // What a later commit undoes is still merged, and is checked out by a bisect or a rebase.
    Edits earlier = CORDON_TRY(Diff(RevisionLines(base_.own_commits)));
    std::erase_if(earlier, [&](const Edit& edit) { return edit.version == files_.At(edit.path); });
    return Weigh(earlier, Stage::kHistory);
  }

  // Call after Commits.
  Status WorkingFiles(const Environment& environment) {
    CORDON_TRY(Advance(CORDON_TRY(StagedEdits(mirror_, files_)), Stage::kStaged));
    CORDON_TRY(Advance(CORDON_TRY(UnstagedEdits(mirror_, files_, base_.files, judge_, prefix_)),
                       Stage::kUnstaged));
    for (const auto& [path, version] : files_.files()) {
      if (version->mode != kGitlinkMode) continue;
      if (const std::string place(path); VersionAt(base_.files, place).mode == kGitlinkMode) {
        CORDON_TRY(Submodule(place, environment));
      }
    }
    return {};
  }

  // A profile's file need be no change to loosen the rules: it may be ignored, left out by
  // --committed, or one that the base has since removed. Call last.
  void UnvettedProfile() {
    for (const std::string& path : judge_.unvetted()) {
      if (base_.files.contains(path)) continue;
      Note({path}, RefuseUnvetted(path), Stage::kUnstaged);
    }
  }

 private:
  // Git gives a deleted file an id of zeros, and everything here gives it none.
  Result<Edits> Diff(std::string_view lines) const {
    Edits edits = CORDON_TRY(mirror_.objects().Compare(lines));
    for (Edit& edit : edits) {
      if (edit.version.mode == 0) edit.version = {};
    }
    return edits;
  }

  Status Advance(const Edits& edits, Stage stage) {
    Edits tracked = edits;
    const Version nested{kGitlinkMode};
    std::erase_if(tracked, [&](const Edit& edit) { return edit.version == nested; });
    files_.Apply(std::move(tracked));
    return Weigh(edits, stage);
  }

  Status Weigh(Edits edits, Stage stage) {
    // What the base has already is no change to it, be it picked or merged from there.
    std::erase_if(
        edits, [&](const Edit& edit) { return edit.version == VersionAt(base_.files, edit.path); });
    for (const Edit& edit : edits) {
      const std::uint32_t before = VersionAt(base_.files, edit.path).mode;
      if (auto refusal = judge_.Change(Below(prefix_, edit.path), edit.version.mode, before)) {
        Note(edit, std::move(*refusal), stage);
      }
    }
    for (auto& [edit, refusal] :
         CORDON_TRY(FindHazards({base_.files, files_, edits, arrivals_}, mirror_))) {
      if (!prefix_.empty()) refusal.reason = fmt::format("in {}, {}", prefix_, refusal.reason);
      Note(edit, std::move(refusal), stage);
    }
    return {};
  }

  void Note(const Edit& edit, Refusal refusal, Stage stage) {
    const std::string path = Below(prefix_, edit.path);
    findings_.try_emplace(
        {path, refusal.rule},
        Finding{refusal.rule, path, std::move(refusal.reason), std::move(refusal.remedy), stage,
                stage == Stage::kHistory ? edit.commit : ""});
  }

  // Compares it with the commit that it was at, or else, in a shallow one, with its own HEAD.
  Status Submodule(const std::string& path, const Environment& environment) {
    const Path root = mirror_.root() / path;
    const std::optional<Repository> repository = CORDON_TRY(RepositoryAt(root));
    if (!repository || repository->commit.empty()) return {};
    const std::unique_ptr<Mirror> mirror = CORDON_TRY(Mirror::Of(root, *repository, environment));
    const std::string recorded =
        mirror_.git().Line({"rev-parse", base_.forks.front() + ':' + path}).value_or("");
    Baseline base;
    base.commit = mirror->FindCommit(recorded).value_or(repository->commit);
    base.files = CORDON_TRY(mirror->objects().ListFiles(base.commit));
    base.forks = {base.commit};
    Inspection inspection(*mirror, base, Below(prefix_, path), judge_, findings_);
    CORDON_TRY(inspection.Commits());
    return inspection.WorkingFiles(environment);
  }

  Mirror& mirror_;
  const Baseline& base_;
  std::string prefix_;
  const Judge& judge_;
  Findings& findings_;
  // HEAD's files, then the index's, then the working ones.
  Listing files_;
  std::vector<std::string> arrivals_;
};

Result<Baseline> FindBaseline(const Mirror& mirror, const std::string& revision) {
  Baseline base;
  base.commit = CORDON_TRY(mirror.FindCommit(revision));
  base.forks = CORDON_TRY(mirror.MergeBases(base.commit, revision));
  base.own_commits = CORDON_TRY(mirror.OwnCommits(base.commit, revision));
  base.files = CORDON_TRY(mirror.objects().ListFiles(base.commit));
  return base;
}

}  // namespace

Result<Outcome> Check(const Request& request, const Environment& environment) {
  const Worktree worktree = CORDON_TRY(Discover(request.directory));
  if (!worktree.repository) return Fail("{} is not in a git repository", worktree.root);
  if (worktree.repository->commit.empty()) return Fail("HEAD has no commit yet");
  const std::unique_ptr<Mirror> mirror =
      CORDON_TRY(Mirror::Of(worktree.root, *worktree.repository, environment));
  const Baseline base = CORDON_TRY(FindBaseline(*mirror, request.base));

  Outcome outcome{.base = base.commit, .head = worktree.repository->commit};
  Judge judge;
  outcome.profile =
      CORDON_TRY(LoadBaseProfile(request.profile, base.files, *mirror, environment, judge));
  Findings findings;
  Inspection inspection(*mirror, base, "", judge, findings);
  CORDON_TRY(inspection.Commits());
  if (!request.committed_only) CORDON_TRY(inspection.WorkingFiles(environment));
  inspection.UnvettedProfile();
  for (auto& [key, finding] : findings) outcome.findings.push_back(std::move(finding));
  return outcome;
}

}  // namespace cordon::worktree::check
