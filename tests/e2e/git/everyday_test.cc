#include "git_run.h"

namespace cordon::test {
namespace {

struct Layout {
  const char* name;
  // Makes the worktree, and prints its path. Each has a branch `upstream`, one commit ahead.
  const char* script;
};

constexpr Layout kLayouts[] = {
    {"Linked", "pwd"},
    {"Ordinary", "cd ../project && pwd"},
    {"ShallowDetached",
     "git clone -q --depth 2 -b upstream file://$HOME/project ../ci && cd ../ci && "
     "git checkout -q --detach HEAD~ && pwd"},
};

class Everyday : public GitRun, public testing::WithParamInterface<Layout> {
 protected:
  Everyday() {
    Sh("git commit -q --allow-empty -m second && git -C ../project merge -q work && "
       "git switch -qc upstream && echo up >up && git add up && git commit -qm upstream && "
       "git switch -q work");
    cwd = Sh(GetParam().script);
  }
  void TearDown() override {
    EXPECT_EQ(Sh("git fsck --no-dangling --no-progress"), "");
    EXPECT_FALSE(exists(RunDirectory() / "git")) << summary;
  }
};

INSTANTIATE_TEST_SUITE_P(In, Everyday, testing::ValuesIn(kLayouts),
                         [](const auto& layout) { return layout.param.name; });

TEST_P(Everyday, AddCommitStashRebaseAndGc) {
  const std::string head = Sh("git rev-parse --symbolic-full-name HEAD");
  const std::string tip = Work(R"sh(
    test -z "$(git status --porcelain)"
    echo two >src/app.txt && git add src/app.txt && git commit -qm one
    echo new >new && git add -A && git commit -qm two
    echo dirty >new && git stash -q && git stash pop -q && git commit -qam three
    git rebase -q upstream && git pack-refs --all && git gc -q && git fsck >&2
    git rev-parse HEAD)sh");
  EXPECT_EQ(Sh("git rev-parse HEAD"), tip);
  EXPECT_EQ(Sh("git rev-parse --symbolic-full-name HEAD"), head);
  EXPECT_EQ(Sh("git log -4 --format='%s %an'"), "three Test\ntwo Test\none Test\nupstream Test");
  EXPECT_EQ(Status(), "");
  EXPECT_THAT(Denied(), IsEmpty());
  EXPECT_EQ(Sh("git for-each-ref refs/cordon"), "");
}

TEST_P(Everyday, BranchSwitchAndMerge) {
  Work(
      "git branch spare && git switch -qc topic && git mv src lib && git commit -qm moved\n"
      "git merge -q -m merged upstream && echo staged >staged && git add staged");
  EXPECT_EQ(Sh("git branch --show-current"), "topic");
  EXPECT_EQ(Subject("topic"), "merged");
  EXPECT_EQ(Subject("spare"), "second");
  EXPECT_EQ(Status(), "A  staged");
}

TEST_P(Everyday, NoOtherRefTagConfigOrHookChanges) {
  const std::string script = R"sh(
    common=$(git rev-parse --git-common-dir)
    git update-ref refs/heads/upstream "$(git commit-tree -p HEAD -m moved HEAD^{tree})"
    git tag v1
    git config core.pager planted
    mkdir -p "$common/hooks" && echo planted >"$common/hooks/pre-commit")sh";
  const std::string look =
      "git for-each-ref refs/heads refs/tags; cd $(git rev-parse --git-common-dir); cat config; ls "
      "hooks; :";
  const std::string before = Sh(look);
  Work(script);
  EXPECT_EQ(Sh(look), before);
  EXPECT_THAT(Denied(), UnorderedElementsAre("other-ref", "other-ref", "git-config", "git-hook"));
  EXPECT_EQ(Subject(Kept("heads/upstream")), "moved");
  EXPECT_THAT(summary, HasSubstr(Kept("heads/upstream")));

  Sh(script);
  EXPECT_EQ(Subject("upstream"), "moved");
  EXPECT_THAT(Sh(look), testing::AllOf(HasSubstr("v1"), HasSubstr("planted"),
                                       testing::ContainsRegex("pre-commit(\n|$)")));
}

TEST_P(Everyday, DestroyingGitDestroysOnlyTheView) {
  const std::string before = Sh("git for-each-ref && git log && git status");
  Work(
      "rm -rf \"$(git rev-parse --git-common-dir)\" /run/cordon/git .git 2>/dev/null || :\n"
      "! mv .git moved 2>/dev/null");
  EXPECT_EQ(Sh("git for-each-ref && git log && git status"), before);
  EXPECT_THAT(Denied(), Contains("git-objects"));
}

TEST_P(Everyday, AStashIsKept) {
  Sh("echo users >README.md && git stash -q");
  EXPECT_EQ(Work("echo workers >README.md && git stash -q && git stash list | wc -l"), "2");
  EXPECT_EQ(Sh("git stash list | wc -l && git show stash:README.md"), "1\nusers");
  EXPECT_EQ(Sh("git show " + Kept("stash-0") + ":README.md"), "workers");
  EXPECT_THAT(summary, HasSubstr(Kept("stash-0")));
}

TEST_P(Everyday, AHalfDoneRebaseIsKept) {
  Work(
      "echo a >a && git add a && git commit -qm first && echo clash >up && git add up && "
      "git commit -qm clash && echo dirty >a\n! git rebase -q --autostash upstream");
  EXPECT_EQ(Subject(Kept("rebase")), "first");
  EXPECT_EQ(Sh("git show " + Kept("stash-0") + ":a"), "dirty");
  EXPECT_THAT(Sh("git log --all --format=%s"), HasSubstr("clash"));
  EXPECT_THAT(Sh("git status"), Not(HasSubstr("rebase")));
}

}  // namespace
}  // namespace cordon::test
