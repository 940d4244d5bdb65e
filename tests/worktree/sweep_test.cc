#include <sys/mman.h>

#include "staged_run.h"
#include "walk.h"

namespace cordon::worktree {
namespace {

class Sweeps : public StagedRun {
 protected:
  // Until a stamp is older than the inventory by a margin, it is not relied on.
  void AwaitAge(const std::string& path) const {
    const Stamp stamp = *Must(Tree::At(worktree)).Stat(path);
    ASSERT_TRUE(test::Eventually([&] {
      const std::chrono::nanoseconds now = std::chrono::system_clock::now().time_since_epoch();
      return IsUntouched(stamp, stamp, {.taken = now.count()});
    }));
  }

  static Words Shelved(const Landing& landing) {
    EXPECT_EQ(landing.landed.error, "");
    Words paths;
    for (const journal::SetAside& file : landing.landed.set_aside) paths.push_back(file.path);
    return paths;
  }
};

TEST_F(Sweeps, NewNamesInOldAndIgnoredDirectories) {
  Sh("mkdir -p node_modules/a/b && echo node_modules >.gitignore && echo old >node_modules/.envrc");
  AwaitAge("");
  const Landing landing = RunWorker(
      "cd node_modules; touch -r a/b ~/time; echo x >a/b/.ENVRC; touch -r ~/time a/b; echo new "
      ">.envrc");
  EXPECT_THAT(Shelved(landing),
              UnorderedElementsAre("node_modules/a/b/.ENVRC", "node_modules/.envrc"));
  EXPECT_EQ(Get(worktree / "node_modules/.envrc"), "old\n");
  EXPECT_EQ(Get(run.directory / "set-aside/node_modules/.envrc"), "new\n");
}

TEST_F(Sweeps, ALinkThatStandsInForADirectory) {
  Put(worktree / ".claude/settings.json", "{}");
  EXPECT_THAT(Shelved(RunWorker("mv .claude real; echo x >real/settings.json; ln -s real .claude")),
              ElementsAre(".claude"));
  EXPECT_EQ(Get(worktree / ".claude/settings.json"), "{}");
}

TEST_F(Sweeps, WhatAProtectedLinkLeadsTo) {
  Sh("echo old >src/env && ln -s src/env middle && ln -s middle .envrc && "
     "mkdir ../project/.git/hooks && ln -s $PWD/check.sh ../project/.git/hooks/pre-push");
  EXPECT_THAT(Shelved(RunWorker("echo new >src/env; echo x >check.sh")),
              UnorderedElementsAre("src/env", "check.sh"));
  EXPECT_EQ(Get(worktree / ".envrc"), "old\n");
}

TEST_F(Sweeps, WithoutWritingThroughALink) {
  Put(worktree / "a/.envrc", "old");
  Put(home / "elsewhere/.envrc", "untouched");
  Sh("git add -A && git commit -qm envrc");
  RunWorker("rm -r a; ln -s ~/elsewhere a");
  EXPECT_EQ(Get(home / "elsewhere/.envrc"), "untouched");
  EXPECT_EQ(Get(worktree / "a/.envrc"), "old");
}

TEST_F(Sweeps, ALinkThatSpellsTheUsersContent) {
  Sh("printf target >.envrc && git add -A && git commit -qm envrc");
  EXPECT_THAT(Shelved(RunWorker("echo x >target; ln -sf target .envrc")), ElementsAre(".envrc"));
}

TEST_F(Sweeps, PuttingBackWhatWasDeletedButNotWholePackages) {
  Put(worktree / ".claude/settings.json", "{}");
  Put(worktree / "node_modules/a/.envrc", "");
  EXPECT_THAT(DeniedRules(RunWorker("rm -r .claude node_modules")), ElementsAre("protected-path"));
  EXPECT_EQ(Get(worktree / ".claude/settings.json"), "{}");
  EXPECT_FALSE(exists(worktree / "node_modules"));
}

TEST_F(Sweeps, NotWhatTheUserCommitsMeanwhile) {
  Start();
  Sh("echo mine >.envrc && git add .envrc && git commit -qm envrc");
  EXPECT_THAT(Shelved(Finish()), IsEmpty());
  EXPECT_EQ(Sh("git status --porcelain"), "");
}

TEST_F(Sweeps, FifosHolesAndDepth) {
  const Landing landing = RunWorker(R"sh(
    mkdir a b; mkfifo a/.envrc; truncate -s 1T b/.envrc
    name=$(printf 'x%.0s' $(seq 200))
    for i in $(seq 30); do mkdir $name; cd -P $name; done
    echo x >.envrc)sh");
  EXPECT_EQ(Shelved(landing).size(), 3U);
  EXPECT_EQ(Sh("find . -name .envrc"), "");
}

TEST_F(Sweeps, ToAnotherFileSystem) {
  const test::TempDirectory other("/dev/shm");
  run.directory = other / "run";
  const Landing landing =
      RunWorker("mkdir a b; echo x >.envrc; ln -s x a/.envrc; truncate -s 1T b/.envrc");
  EXPECT_EQ(Shelved(landing).size(), 3U);
  EXPECT_EQ(Get(run.directory / "set-aside/.envrc"), "x\n");
  EXPECT_EQ(Sh("find . -name .envrc"), "");
}

TEST_F(Sweeps, NotARepositoryThatWasMerelyCloned) {
  Start();
  Sh("git clone -q --no-local ../project vendor");
  EXPECT_THAT(Shelved(Finish()), IsEmpty());
  EXPECT_EQ(Sh("git -C vendor log --format=%s"), "initial");
}

TEST_F(Sweeps, NotAWorktreeThatTheUserAddsMeanwhile) {
  Start();
  Sh("git worktree add -q inner && mkdir copy && cp inner/.git copy");
  EXPECT_THAT(Shelved(Finish()), ElementsAre("copy/.git"));
}

TEST_F(Sweeps, AFileWrittenThroughAMapping) {
  Put(worktree / ".envrc", "old");
  const Fd file = Must(Open(worktree / ".envrc", O_RDWR));
  auto* bytes =
      static_cast<char*>(::mmap(nullptr, 3, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0));
  bytes[0] = 'o';  // only the first write to a page can change the file's times
  AwaitAge(".envrc");
  Start();
  bytes[0] = 'X';
  ::munmap(bytes, 3);
  EXPECT_THAT(Shelved(Finish()), ElementsAre(".envrc"));
}

TEST_F(Sweeps, HardLinksToWhatALaterRunWouldTrust) {
  Sh("echo old >.envrc");
  Start();
  Sh("git init -q sub && ln sub/.git/config a && ln sub/.git/HEAD b && ln .envrc c");
  EXPECT_THAT(Shelved(Finish()), IsEmpty());
  EXPECT_EQ(Sh("echo planted | tee -a a b c >/dev/null; grep -rl planted . | sort | xargs"),
            "./a ./b ./c");
  EXPECT_EQ(Sh("git -C sub status -s && cat .envrc"), "old");
}

TEST_F(Sweeps, AFifoThatWouldHangGit) {
  EXPECT_THAT(Shelved(RunWorker("mkfifo src/.gitignore pipe")), ElementsAre("src/.gitignore"));
}

TEST_F(Sweeps, SavingTheUsersEditThatAResetDiscards) {
  Sh("echo committed >.envrc && git add -A && git commit -qm envrc && echo edited >.envrc");
  EXPECT_THAT(Shelved(RunWorker("git reset -q --hard")), ElementsAre(".envrc"));
  EXPECT_EQ(Get(run.directory / "set-aside/.envrc"), "edited\n");
}

TEST_F(Sweeps, NotACommitOfTheUsersOwnContent) {
  Sh("echo mine >.envrc");
  EXPECT_THAT(DeniedRules(RunWorker("git add -A; git commit -qm all")), IsEmpty());
  EXPECT_EQ(Subject("work"), "all");
}

TEST_F(Sweeps, MergesAndRevertsThatUndoTheUsersChange) {
  Sh("for v in 1 2; do echo $v >.envrc && git add -A && git commit -qm $v; done");
  const Landing landing = RunWorker(R"sh(
    git branch ours "$(git commit-tree -m m -p HEAD -p HEAD~ HEAD~^{tree})"
    git branch octopus "$(git commit-tree -m m -p HEAD~ -p HEAD -p HEAD~2 HEAD~^{tree})"
    git branch revert "$(git commit-tree -m m -p HEAD HEAD~^{tree})"
    git branch old HEAD~2)sh");
  EXPECT_THAT(landing.landed.new_branches, ElementsAre("old"));
}

TEST_F(Sweeps, OutOfHistoryToo) {
  Sh("echo mine >.envrc && git add -A && git commit -qm envrc");
  const Landing landing = RunWorker(R"sh(
    git branch orphan "$(git commit-tree -m orphan HEAD~^{tree})"
    git switch -qc undone; echo x >.envrc; git commit -qam plant; git revert -n HEAD; git commit -qm undo
    git switch -qc merged work~; git merge -q --no-ff --no-commit work; echo x >.envrc; git commit -qam evil
    git switch -qc bare work; mkdir r; echo >r/HEAD; git add r; git commit -qm bare
    git switch -qc honest work~; git merge -q --no-ff -m merge work
    git switch -q work)sh");
  EXPECT_THAT(landing.landed.new_branches, ElementsAre("honest"));
  EXPECT_EQ(landing.landed.kept.size(), 4U);
}

}  // namespace
}  // namespace cordon::worktree
