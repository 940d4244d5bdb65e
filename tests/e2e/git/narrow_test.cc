#include "git_run.h"

namespace cordon::test {
namespace {

using Narrow = GitRun;

constexpr char kOnlySource[] = "[worktree]\nwritable = ['src']";

TEST_F(Narrow, OnlyWritablePathsCanBeWritten) {
  const std::string probe =
      "for f in README.md new src/app.txt; do (echo x >$f) 2>/dev/null && echo $f; done; :";
  EXPECT_EQ(Work(probe, "[worktree]\nwritable = []"), "");
  EXPECT_EQ(Work(probe + "; git commit -qam mine", kOnlySource), "src/app.txt");
  EXPECT_EQ(Subject("work"), "mine");
  EXPECT_EQ(Sh(probe), "README.md\nnew\nsrc/app.txt");
}

TEST_F(Narrow, PlumbingCannotCommitOutsideThem) {
  Work(
      "git update-index --cacheinfo 100644,$(echo x | git hash-object -w --stdin),README.md\n"
      "git commit -qm mine",
      kOnlySource);
  EXPECT_EQ(Subject("work"), "initial");
  EXPECT_EQ(Subject(Kept("heads/work")), "mine");
  EXPECT_EQ(Status(), "");
  EXPECT_THAT(summary, HasSubstr("writable = [\"src\",\"README.md\"]"));
}

TEST_F(Narrow, AWritablePathMustBeThere) {
  Sh("ln -s ~ link");
  for (const std::string entry : {"absent", "link"}) {
    const Finished finished =
        Inside("true", {"-p", SaveProfile("[worktree]\nwritable = ['" + entry + "']")});
    EXPECT_EQ(finished.exit_code, 125);
    EXPECT_THAT(finished.err, HasSubstr("writable names " + entry));
  }
}

TEST_F(Narrow, WithoutCommitGitIsOnlyRead) {
  EXPECT_EQ(Work("echo x >README.md && echo x >.envrc && git status --porcelain -uno\n! git commit "
                 "-qam mine",
                 "[worktree]\ncommit = false"),
            "M README.md");
  EXPECT_EQ(Subject("work"), "initial");
  EXPECT_EQ(Status(), "M README.md");
}

TEST_F(Narrow, HidingAddsNothingToStatusOrCommits) {
  CommitOnMain("mkdir .pi && echo SECRET >.pi/a && echo SECRET >tracked");
  Sh("git merge -q main && echo SECRET >.env && echo SECRET >src/a.pem");
  CommitOnMain("echo newer >.pi/a && echo added >.pi/b && echo newer >tracked");
  const std::string look = "cat .env tracked .pi/a src/a.pem 2>/dev/null | wc -l\n";
  EXPECT_EQ(Sh(look), "4");
  EXPECT_EQ(
      Work(look +
               "git status --porcelain && echo two >src/app.txt && git stash -q && git stash pop "
               "-q\n"
               "git add -A && git commit -qm mine && git rebase -q main && git status --porcelain",
           "[filesystem]\nhide = ['.env', 'tracked', '.pi', '**/*.pem', 'absent']"),
      "0");
  EXPECT_EQ(Sh("git show --name-only --format=%s"), "mine\n\nsrc/app.txt");
  EXPECT_EQ(Status(), "?? .env\n?? src/a.pem");
  EXPECT_EQ(Sh("cat tracked .pi/* && git ls-files -v tracked"), "newer\nnewer\nadded\nH tracked");
}

TEST_F(Narrow, AHiddenFileThatWasMovedAwayComesBack) {
  Put(worktree / "config/secret", "SECRET");
  const std::string hide = "[filesystem]\nhide = ['config/secret']";
  Inside("mv config elsewhere", {"-p", SaveProfile(hide)});
  EXPECT_THAT(Denied(), ElementsAre("hidden-path"));
  EXPECT_EQ(Work("grep -r SECRET . || :", hide), "");
  EXPECT_EQ(Get(worktree / "config/secret"), "SECRET");
}

TEST_F(Narrow, WorktreesInsideTheCheckoutAreHidden) {
  cwd = checkout;
  Sh("git worktree add -q .claude/worktrees/inner");
  const std::string before = Status();
  EXPECT_EQ(Work("ls -A .claude/worktrees/inner; git status --porcelain"), "");
  EXPECT_EQ(Status(), before);
  EXPECT_EQ(Sh("git -C .claude/worktrees/inner branch --show-current"), "inner");
}

}  // namespace
}  // namespace cordon::test
