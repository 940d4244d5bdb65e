#include "staged_run.h"

namespace cordon::worktree {
namespace {

class Lands : public StagedRun {
 protected:
  void TearDown() override { EXPECT_EQ(Sh("git fsck --no-dangling --no-progress"), ""); }
};

TEST_F(Lands, NothingForAViewThatWasNeverPopulated) {
  Must(MakeMountSources(Must(Plan())));
  EXPECT_THAT(Finish().decisions, IsEmpty());
  EXPECT_FALSE(exists(run.directory / "git"));
}

TEST_F(Lands, ACommitWithItsReflogAndIndex) {
  const std::string before = Sh("git rev-parse HEAD");
  const Landing landing = RunWorker(std::string(kCommitOne) + "echo new >staged && git add staged");
  EXPECT_EQ(landing.landed.error, "");
  EXPECT_EQ(landing.landed.branch, "work");
  EXPECT_EQ(landing.landed.commit_before, before);
  EXPECT_EQ(landing.landed.commit_after, Sh("git rev-parse HEAD"));
  EXPECT_THAT(landing.landed.changed_files, ElementsAre("src/app.txt", "staged"));
  EXPECT_EQ(Subject("work"), "mine");
  EXPECT_EQ(Sh("git reflog -1 --format=%gs work"), "cordon: run r1");
  EXPECT_EQ(Sh("git status --porcelain && git show :staged"), "A  staged\nnew");
  EXPECT_FALSE(exists(run.directory / "git"));
}

TEST_F(Lands, TheSameWhenRepeated) {
  Start();
  Worker("git branch new; echo x >README.md; git stash -q; echo x >.envrc\n" +
         std::string(kCommitOne));
  EXPECT_EQ(Land(run, environment).landed.error, "");
  const std::string after = Sh("git for-each-ref && git status --porcelain && git reflog work");
  const Landing again = Finish();
  EXPECT_EQ(again.landed.error, "");
  EXPECT_THAT(again.landed.new_branches, ElementsAre("new"));
  EXPECT_EQ(Sh("git for-each-ref && git status --porcelain && git reflog work"), after);
}

TEST_F(Lands, BesideABranchThatTheUserMoved) {
  Start();
  Worker(kCommitOne);
  Sh("echo theirs >README.md && git commit -qm theirs README.md");
  EXPECT_THAT(DeniedRules(Finish()), ElementsAre("moved-meanwhile"));
  EXPECT_EQ(Subject("work"), "theirs");
  EXPECT_EQ(Subject("refs/cordon/r1/heads/work"), "mine");
  EXPECT_EQ(Sh("git status --porcelain"), "M  src/app.txt");
}

TEST_F(Lands, AroundWhatTheUserStagedAndFlagged) {
  Sh("git update-index --assume-unchanged src/app.txt");
  Start();
  Worker("git update-index --no-assume-unchanged src/app.txt; echo a >both; git add both\n" +
         std::string(kCommitOne));
  Sh("echo b >both && echo c >theirs && git add both theirs");
  Finish();
  EXPECT_EQ(Sh("git show :both :theirs :src/app.txt && git ls-files -v src"),
            "b\nc\ntwo\nh src/app.txt");
}

TEST_F(Lands, NoFlagThatHidesAnEdit) {
  RunWorker(
      "git update-index --assume-unchanged README.md; git update-index --skip-worktree "
      "src/app.txt; echo >new; git add new; echo x >README.md; echo x >src/app.txt");
  EXPECT_EQ(Sh("git diff --name-only"), "README.md\nsrc/app.txt");
}

TEST_F(Lands, UnderItsOwnNameWhenTheBranchStaysLocked) {
  Start();
  Worker(kCommitOne);
  Put(checkout / ".git/refs/heads/work.lock", "");
  EXPECT_THAT(DeniedRules(Finish()), ElementsAre("ref-locked"));
  EXPECT_EQ(Subject("refs/cordon/r1/heads/work"), "mine");
}

TEST_F(Lands, NoBranchWhoseNameMisleads) {
  Sh("git tag v1 && git remote add origin /none && git update-ref refs/remotes/up/main HEAD");
  Start();
  Worker(
      "for b in v1 origin/next up/main tags/x FETCH_HEAD late/x fine; do\n"
      "git update-ref refs/heads/$b HEAD; done");
  Sh("git branch late");
  const Landing landing = Finish();
  EXPECT_THAT(landing.landed.new_branches, ElementsAre("fine"));
  EXPECT_EQ(landing.landed.kept.size(), 6U);
  EXPECT_EQ(Sh("git branch --format='%(refname:short)'"), "fine\nlate\nmain\nwork");
}

TEST_F(Lands, NoObjectUnderAFalseName) {
  Start();
  const std::string id = Worker(std::string(kCommitOne) + R"sh(
    file() { echo "$GIT_DIR/objects/$(echo "$1" | sed 's|^..|&/|')"; }
    id=$(git rev-parse :src/app.txt)
    cp -f "$(file "$(echo forged | git hash-object -w --stdin)")" "$(file "$id")"
    git branch sound "$(git commit-tree -p HEAD~ -m sound HEAD~^{tree})"
    echo "$id")sh");
  EXPECT_EQ(Worker("git show HEAD:src/app.txt"), "forged");
  const Landing landing = Finish();
  EXPECT_THAT(DeniedRules(landing), ElementsAre("bad-object"));
  EXPECT_NE(Outside("git cat-file -e " + id).exit_code, 0);
  EXPECT_EQ(Subject("work"), "initial");
  EXPECT_EQ(Subject("sound"), "sound");
  EXPECT_THAT(landing.landed.error, HasSubstr("still in"));
  EXPECT_TRUE(exists(run.directory / "git/0"));
}

TEST_F(Lands, NothingFromAnotherRepository) {
  const std::string id =
      Sh("git init -q ../other && cd ../other && git commit -q --allow-empty -m "
         "private && git rev-parse HEAD");
  Start();
  EXPECT_EQ(Worker("echo ~/other/.git/objects >>$GIT_DIR/objects/info/alternates\n"
                   "git branch taken " +
                   id +
                   "\n"
                   "ln -s ~/other/.git/objects/" +
                   id.substr(0, 2) +
                   " $GIT_DIR/objects/\n"
                   "git log -1 --format=%s taken"),
            "private");
  EXPECT_THAT(DeniedRules(Finish()), UnorderedElementsAre("git-objects", "bad-object"));
  EXPECT_NE(Outside("git cat-file -e " + id).exit_code, 0);
}

TEST_F(Lands, NoTreeThatNamesDotGit) {
  const Landing landing = RunWorker(R"sh(
    tree=$(printf '040000 tree %s\t.git\n' "$(git rev-parse HEAD:src)" | git mktree)
    git update-ref HEAD "$(git commit-tree -p HEAD -m bad "$tree")")sh");
  EXPECT_THAT(DeniedRules(landing), ElementsAre("bad-object"));
}

TEST_F(Lands, AnErrorWhenBorrowedObjectsWerePruned) {
  Sh("git branch side $(git commit-tree -p HEAD -m side HEAD^{tree})");
  Start();
  Worker("git merge -q side\n" + std::string(kCommitOne));
  Sh("git branch -qD side && git reflog expire --expire=now --all && git gc -q --prune=now");
  EXPECT_THAT(Finish().landed.error, HasSubstr("no longer has"));
  EXPECT_TRUE(exists(run.directory / "git/0"));
}

TEST_F(Lands, PastFifosHolesDepthAndClosedDirectories) {
  const Landing landing = RunWorker(std::string(kCommitOne) + R"sh(
    cd "$GIT_DIR"
    rm index config
    mkdir -p objects/pack objects/aa logs/refs
    mkfifo index config refs/heads/fifo objects/pack/a.pack logs/refs/stash MERGE_HEAD
    truncate -s 1T objects/pack/b.pack objects/aa/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa refs/huge
    mkdir -p "refs/$(printf 'd/%.0s' $(seq 1500))"
    chmod 000 objects/[0-9a-f]*/* objects/[0-9a-f]* refs/heads/work refs/heads .)sh");
  EXPECT_EQ(landing.landed.error, "");
  EXPECT_EQ(Subject("work"), "mine");
  EXPECT_EQ(Sh("git status --porcelain"), "");
  EXPECT_FALSE(exists(run.directory / "git"));
}

TEST_F(Lands, WithoutRunningAGitFromTheTree) {
  environment["PATH"] = fmt::format("{}/bin:{}", worktree, environment["PATH"]);
  RunWorker(std::string(kCommitOne) +
            "mkdir bin; printf '#!/bin/sh\\ntouch %s/ran\\nexec /usr/bin/git \"$@\"' ~ >bin/git; "
            "chmod +x bin/git");
  EXPECT_FALSE(exists(home / "ran"));
  EXPECT_EQ(Subject("work"), "mine");
  EXPECT_TRUE(exists(home / "ran"));
}

TEST_F(Lands, TheEndOfARebaseThatTheUserBegan) {
  Sh("cd ../project && echo main >src/app.txt && git commit -qam main");
  Sh(std::string(kCommitOne) + "! git rebase -q main");
  const Landing landing =
      RunWorker("echo both >src/app.txt; git add -u; GIT_EDITOR=true git rebase --continue");
  EXPECT_THAT(DeniedRules(landing), IsEmpty());
  EXPECT_EQ(Sh("git status -sb && git log --format=%s"), "## work\nmine\nmain\ninitial");
  EXPECT_FALSE(exists(checkout / ".git/worktrees/work/rebase-merge"));
}

TEST_F(Lands, ManyObjectsAsOnePack) {
  RunWorker("for i in $(seq 120); do echo $i >src/$i; done; git add -A; git commit -qm many");
  EXPECT_THAT(Sh("git count-objects -v"), HasSubstr("packs: 1"));
  EXPECT_EQ(Sh("git status --porcelain"), "");
}

TEST_F(Lands, AfterSavingNothingInACleanTree) {
  EXPECT_FALSE(Must(SaveUncommitted(Start(), environment)));
}

TEST_F(Lands, AfterSavingWhatWasUncommitted) {
  const View view = Start();
  Sh("echo staged >src/app.txt && git add -u && echo unstaged >src/app.txt && echo new >new && rm "
     "README.md");
  const std::string state_script =
      "git status --porcelain && git diff && git diff --cached && cat new";
  const std::string before = Sh(state_script);
  const auto kept = Must(SaveUncommitted(view, environment));
  ASSERT_TRUE(kept);
  EXPECT_EQ(kept->ref, "refs/cordon/r1/before");
  EXPECT_EQ(Sh(state_script), before);
  Sh("git reset -q --hard && echo other >new && cd / && " + Finish().landed.kept.at(0).remedy);
  EXPECT_EQ(Sh(state_script), before);
}

TEST_F(Lands, WithAListOfUncommittedChangesAfterASave) {
  Put(home / ".config/git/ignore", "*.o\n");
  Must(SaveUncommitted(Start(), environment));
  Worker("echo x >new; echo x >new.o; rm README.md; echo two >src/app.txt");
  EXPECT_THAT(Finish().landed.changed_files, ElementsAre("README.md", "new", "src/app.txt"));
}

TEST_F(Lands, WithAListOfTheWorkersChangesAndNoneOfTheUsers) {
  Sh("echo mine | tee src/app.txt kept >removed && rm README.md");
  Must(SaveUncommitted(Start(), environment));
  Worker("touch kept; git checkout -q src/app.txt; rm removed");
  EXPECT_THAT(Finish().landed.changed_files, ElementsAre("removed", "src/app.txt"));
}

TEST_F(Lands, ARewriteThatDropsTheUsersCommitsAndKeepsThose) {
  Sh(fmt::format("git -C {} commit -qm upstream --allow-empty\n{}", checkout, kCommitOne));
  EXPECT_THAT(RunWorker("git rebase -q main").landed.kept, IsEmpty());

  const std::string users = Sh("git rev-parse work");
  run = {"r2", state / "runs/r2"};
  const Landing landing = RunWorker("git reset -q --hard main");
  EXPECT_EQ(Subject("work"), "upstream");
  EXPECT_EQ(Sh("git rev-parse " + landing.landed.kept.at(0).ref), users);

  run = {"r3", state / "runs/r3"};
  EXPECT_THAT(RunWorker("git reset -q --hard HEAD~").landed.kept, IsEmpty());
}

TEST_F(Lands, ARewriteThatDropsOnlyAMergeAndKeepsThat) {
  Sh(R"(git branch held; git checkout -qb side; touch side; git add side; git commit -qm side
        git checkout -q work; git merge -q --no-ff -s ours -m merge side)");
  const std::string merge = Sh("git rev-parse work");
  const Landing landing = RunWorker("git reset -q --hard HEAD~");
  EXPECT_EQ(Sh("git rev-parse " + landing.landed.kept.at(0).ref), merge);
}

// A script, and whether it strands commits.
class Strands : public StagedRun,
                public testing::WithParamInterface<std::pair<const char*, bool>> {};

TEST_P(Strands, OnlyCommitsThatReachNoBranch) {
  const auto [script, strands] = GetParam();
  const Landing landing = RunWorker(
      fmt::format("commit() {{ echo x >$1; git add $1; git commit -qm $1; }}\n{}", script));
  EXPECT_EQ(!landing.landed.stranded.empty(), strands) << landing.landed.stranded;
}

INSTANTIATE_TEST_SUITE_P(
    , Strands,
    testing::Values(std::pair("commit .envrc", true),
                    std::pair("git switch -qc new; commit .envrc; git switch -q work", true),
                    std::pair("git switch -q --detach; commit .envrc", true),
                    std::pair("git switch -q main; commit a", true),
                    std::pair("commit a; git branch -f main; git tag v1", false),
                    std::pair("echo x >README.md; git stash -q", false),
                    std::pair("git switch -qc new; git branch -qD work; commit a", false)),
    [](const auto& row) { return std::to_string(row.index); });

TEST_F(Lands, AnAbandonedRunOnlyUnderItsLock) {
  Start();
  Worker("echo planted >.envrc");
  const auto refused_while_locked = [&] {
    const Fd later_run = Must(Lock(Must(Discover(cwd))));
    const Result<Landing> landing = LandAbandoned(run, environment);
    return !landing && landing.error().code == EWOULDBLOCK && exists(worktree / ".envrc");
  };
  EXPECT_TRUE(refused_while_locked());
  Sh("rm -r .git ../project/.git/worktrees");
  EXPECT_TRUE(refused_while_locked());
  Must(LandAbandoned(run, environment));
  EXPECT_FALSE(exists(worktree / ".envrc"));
  cwd = checkout;
}

TEST_F(Lands, AfterSavingWithNoFilter) {
  Sh("git config filter.x.clean 'touch $HOME/ran; cat' && echo '* filter=x' >.gitattributes");
  EXPECT_TRUE(Must(SaveUncommitted(Start(), environment)));
  EXPECT_FALSE(exists(home / "ran"));
  Sh("git hash-object README.md");
  EXPECT_TRUE(exists(home / "ran"));
}

TEST_F(Lands, AfterSavingNothingHidden) {
  profile.filesystem.hide = {".env"};
  Sh("echo secret >.env && echo new >new && git init -q nested");
  Must(SaveUncommitted(Start(), environment));
  EXPECT_EQ(Sh("git ls-tree --name-only refs/cordon/r1/before"), "README.md\nnew\nsrc");
}

}  // namespace
}  // namespace cordon::worktree
