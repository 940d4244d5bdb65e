#pragma once

#include <string>

#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "cordon/worktree/land.h"
#include "cordon/worktree/view.h"
#include "support/workspace.h"

namespace cordon::worktree {

using test::ErrorOf;
using test::Get;
using test::Must;
using test::Put;
using test::Words;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

// The steps of a run, one at a time and with no sandbox: variables stand in for the mounts.
class StagedRun : public test::Workspace {
 protected:
  StagedRun() { profile.worktree.protect = {"**/.envrc", "**/.claude/settings.json"}; }

  Result<View> Plan() const {
    const Worktree tree = Must(Discover(cwd));
    return PlanView(tree, profile, run, environment, "/home/worker", {tree.root});
  }

  View Start() const {
    const View view = Must(Plan());
    Must(MakeMountSources(view));
    Must(Populate(view));
    return view;
  }

  // $GIT_DIR is the private git directory.
  std::string Worker(const std::string& script) const {
    return Sh(
        fmt::format("export GIT_DIR={} GIT_WORK_TREE={} GIT_ALTERNATE_OBJECT_DIRECTORIES={}\n"
                    "set -e\n{}",
                    run.directory / "git/0", cwd, checkout / ".git/objects", script));
  }

  Landing Finish() const {
    Landing landing = Land(run, environment);
    if (landing.landed.error.empty()) Must(Discard(run));
    return landing;
  }

  Landing RunWorker(const std::string& script) const {
    Start();
    Worker(script);
    return Finish();
  }

  static Words DeniedRules(const Landing& landing) {
    Words rules;
    for (const journal::Decided& decided : landing.decisions) {
      if (!decided.allowed) rules.push_back(decided.decision.deciding.rule);
    }
    return rules;
  }

  std::string Subject(const std::string& revision) const {
    return Sh("git log -1 --format=%s " + revision + " --");
  }

  profile::Profile profile;
  journal::Run run{"r1", state / "runs/r1"};
};

inline constexpr char kCommitOne[] = "echo two >src/app.txt && git commit -qam mine\n";

}  // namespace cordon::worktree
