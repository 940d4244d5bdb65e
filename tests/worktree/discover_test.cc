#include "staged_run.h"

namespace cordon::worktree {
namespace {

using Discovery = StagedRun;

TEST_F(Discovery, FindsALinkedWorktreeFromBelow) {
  const Worktree found = Must(Discover(worktree / "src"));
  EXPECT_EQ(found.root, worktree);
  EXPECT_EQ(found.repository->git_directory, checkout / ".git/worktrees/work");
  EXPECT_EQ(found.repository->common_directory, checkout / ".git");
  EXPECT_EQ(found.repository->branch, "work");
  EXPECT_EQ(found.repository->commit, Sh("git rev-parse HEAD"));
  EXPECT_THAT(Relatives(found), UnorderedElementsAre(checkout / ".git", checkout));
}

TEST_F(Discovery, ReadsPackedDetachedAndUnbornHeads) {
  const std::string commit = Sh("git pack-refs --all && git rev-parse HEAD");
  EXPECT_EQ(Must(Discover(worktree)).repository->commit, commit);
  Sh("git checkout -q --detach");
  EXPECT_EQ(Must(Discover(worktree)).repository->branch, "");
  Sh("git checkout -q --orphan fresh");
  EXPECT_EQ(Must(Discover(worktree)).repository->commit, "");
}

TEST_F(Discovery, APlainDirectoryServes) {
  Put(home / "plain/file", "");
  EXPECT_FALSE(Must(Discover(home / "plain")).repository);
}

TEST_F(Discovery, BelievesNoPointerThatIsNotReturned) {
  const Path plain = home / "plain";
  Put(plain / ".git", fmt::format("gitdir: {}/.git\n", checkout));
  EXPECT_EQ(Sh("git -C ../plain log --format=%s"), "initial");
  EXPECT_THAT(ErrorOf(Discover(plain)), HasSubstr("does not name this worktree"));
  Put(plain / ".git", Get(worktree / ".git"));
  EXPECT_THAT(ErrorOf(Discover(plain)), HasSubstr("belongs to another worktree"));
  Sh("cd ../plain && rm .git && ln -s ../project/.git .git");
  EXPECT_THAT(ErrorOf(Discover(plain)), HasSubstr("symbolic link"));
  Sh("cd ../plain && rm .git && git init -q && echo ../../project/.git >.git/commondir");
  EXPECT_THAT(ErrorOf(Discover(plain)), HasSubstr("commondir"));
}

TEST_F(Discovery, ShowsNoOtherDirectoryAsObjects) {
  Put(home / ".ssh/key", "made up");
  Sh("git init -q ../plain && echo ~/.ssh >../plain/.git/objects/info/alternates");
  cwd = home / "plain";
  EXPECT_THAT(ErrorOf(Plan()), HasSubstr("object directory"));
  Sh("rm -r .git/objects && ln -s ~/.ssh .git/objects");
  EXPECT_THAT(ErrorOf(Plan()), HasSubstr("object directory"));
}

TEST_F(Discovery, RefusesFormatsThatItCannotServe) {
  Sh("git config core.repositoryformatversion 1 && git config extensions.refStorage reftable");
  EXPECT_THAT(ErrorOf(Plan()), HasSubstr("extensions.refstorage = reftable"));
  Put(checkout / ".git/HEAD", "ref: refs/heads/.invalid\n");
  Put(checkout / ".git/reftable/tables.list", "");
  EXPECT_THAT(ErrorOf(Discover(checkout)), HasSubstr("git refs migrate"));
}

TEST_F(Discovery, OneWriterAtATimeInEachWorktree) {
  Fd held = Must(Lock(Must(Discover(worktree))));
  EXPECT_THAT(ErrorOf(Lock(Must(Discover(worktree / "src")))), HasSubstr("another run"));
  EXPECT_TRUE(Lock(Must(Discover(checkout))));
  held.Reset();
  EXPECT_TRUE(Lock(Must(Discover(worktree))));
}

TEST_F(Discovery, AViewThatWritesLocksItsSubmodulesToo) {
  Sh("git -c protocol.file.allow=always submodule -q add ~/project lib");
  profile.worktree.writable = {};
  EXPECT_THAT(Must(LockView(Must(Plan()))), IsEmpty());
  profile.filesystem.write = {"src"};
  const std::vector<Fd> held = Must(LockView(Must(Plan())));
  EXPECT_THAT(ErrorOf(Lock(Must(Discover(worktree / "lib")))), HasSubstr("another run"));
}

TEST_F(Discovery, CreatesAWorktreeBesideTheCheckout) {
  Put(checkout / ".git/hooks/post-checkout", "#!/bin/sh\ntouch ~/ran\n", 0755);
  const Worktree from = Must(Discover(worktree));
  const Worktree made = Must(Create(from, "cordon/task", environment, {}));
  EXPECT_EQ(made.root, home / "project.worktrees/cordon-task");
  EXPECT_EQ(made.repository->branch, "cordon/task");
  EXPECT_EQ(Get(made.root / "src/app.txt"), "one\n");
  EXPECT_FALSE(exists(home / "ran"));
  EXPECT_THAT(ErrorOf(Create(from, "cordon/task", environment, {})), HasSubstr("already exists"));
  EXPECT_THAT(ErrorOf(Create(from, "--force", environment, {})), HasSubstr("not a valid name"));
}

}  // namespace
}  // namespace cordon::worktree
