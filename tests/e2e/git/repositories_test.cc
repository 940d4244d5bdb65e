#include <unistd.h>

#include <csignal>

#include "git_run.h"

namespace cordon::test {
namespace {

constexpr char kEditAndCommit[] = "echo two >src/app.txt && git commit -qam mine\n";

class Repositories : public GitRun {
 protected:
  void ExpectCommitLands() {
    Work(std::string(kEditAndCommit) + "echo new >src/new && git add src/new");
    EXPECT_EQ(Subject("HEAD"), "mine") << summary;
    EXPECT_EQ(Status(), "A  src/new");
    EXPECT_EQ(Sh("git fsck --no-dangling --no-progress"), "");
    EXPECT_FALSE(exists(RunDirectory() / "git")) << summary;
  }

  void AddSubmodule() const {
    Sh("git init -q -b main ../library && cd ../library && echo lib >lib.txt && git add -A && "
       "git commit -qm library");
    Sh("git -c protocol.file.allow=always submodule -q add ~/library lib && git commit -qm "
       "submodule");
  }

  // Waits between the two parts until the file `go` appears.
  Subprocess InTwoParts(const std::string& first, const std::string& second) const {
    Put(checkout / ".git/info/exclude", "go\n");
    return CordonCommand({"exec", "--", "sh", "-ec",
                          first + "echo ready; until [ -e go ]; do sleep 0.05; done\n" + second});
  }
};

TEST_F(Repositories, Sha256) {
  cwd =
      Sh("git init -q --object-format=sha256 ../wide && cp -r src ../wide && cd ../wide && "
         "git add -A && git commit -qm initial && pwd");
  ExpectCommitLands();
}

TEST_F(Repositories, SplitIndex) {
  Sh("git config core.splitIndex true && git update-index --split-index");
  ExpectCommitLands();
}

TEST_F(Repositories, SparseIndex) {
  Sh("mkdir out && echo out >out/file && git add -A && git commit -qm out && "
     "git sparse-checkout set --cone --sparse-index src");
  CommitOnMain("git merge -q work && echo changed >out/file");
  Work("git merge -q main && test ! -e out");
  EXPECT_EQ(Status(), "");
  ExpectCommitLands();
}

TEST_F(Repositories, Alternates) {
  cwd = Sh("git clone -q --shared ../project ../shared && cd ../shared && pwd");
  EXPECT_EQ(Work("git log --format=%s 2>&1"), "initial");
  ExpectCommitLands();
}

TEST_F(Repositories, PartialClone) {
  CommitOnMain("mkdir out && echo out >out/file && git config uploadpack.allowFilter true");
  cwd =
      Sh("git clone -q --filter=blob:none --sparse file://$HOME/project ../partial && "
         "cd ../partial && git sparse-checkout set src && pwd");
  ExpectCommitLands();
}

TEST_F(Repositories, UnbornBranch) {
  cwd = Sh("git init -q -b trunk ../empty && cd ../empty && pwd");
  Work("echo a >a && git add a && git commit -qm first");
  EXPECT_EQ(Subject("trunk"), "first");
  EXPECT_EQ(Status(), "");
}

TEST_F(Repositories, MadeInAPlainDirectory) {
  cwd = Sh("mkdir ../plain && cd ../plain && pwd");
  Work("git init -q && echo a >a && git add a && git commit -qm first");
  Work("git commit -q --allow-empty -m second");
  EXPECT_EQ(Sh("git log --format=%s"), "second\nfirst");
}

TEST_F(Repositories, SubmodulesLandByTheSameRules) {
  for (const Path& root : {worktree, checkout}) {
    cwd = root;
    Sh("rm -rf ../library");
    AddSubmodule();
    Work(
        "git submodule -q update && cd lib && echo two >lib.txt && git commit -qam inner\n"
        "git tag v1 && git config core.fsmonitor false && cd .. && git commit -qam outer");
    EXPECT_EQ(Sh("git -C lib log -1 --format=%s main && git -C lib tag"), "inner");
    EXPECT_EQ(Subject("HEAD"), "outer");
    EXPECT_EQ(Status(), "");
    EXPECT_THAT(Denied(), UnorderedElementsAre("other-ref", "git-config"));
  }
}

TEST_F(Repositories, ASubmoduleCommitThatOnlyAGitlinkNamesIsKept) {
  AddSubmodule();
  Sh("git -C lib checkout -q --detach");
  Work(
      "git switch -qc feature && git -C lib commit -q --allow-empty -m inner && git commit -qam "
      "outer\n"
      "git switch -q work && git submodule -q update");
  EXPECT_EQ(Sh("git -C lib rev-parse " + Kept("gitlink-0")), Sh("git rev-parse feature:lib"));
}

TEST_F(Repositories, AGitlinkToARefusedCommitIsRefused) {
  AddSubmodule();
  Work(
      "cd lib && echo x >.mcp.json && git add -A && git commit -qm inner && cd .. && git commit "
      "-qam outer");
  EXPECT_EQ(Subject("work"), "submodule");
  EXPECT_EQ(Subject(Kept("heads/work")), "outer");
  Sh("git submodule -q update");
  EXPECT_FALSE(exists(worktree / "lib/.mcp.json"));
}

TEST_F(Repositories, ASubmodulesPointerIsPutBack) {
  AddSubmodule();
  const std::string pointer = Get(worktree / "lib/.git");
  Work("rm lib/.git && git init -q lib && git -C lib config core.fsmonitor 'touch ~/ran; :'");
  EXPECT_EQ(Get(worktree / "lib/.git"), pointer);
  EXPECT_EQ(Status(), "");
  EXPECT_FALSE(exists(home / "ran"));
}

TEST_F(Repositories, ASubmoduleAddedInsideKeepsItsCommits) {
  Work(
      "git init -q /tmp/new && git -C /tmp/new commit -q --allow-empty -m inner\n"
      "git -c protocol.file.allow=always submodule -q add /tmp/new new && git commit -qm outer");
  EXPECT_EQ(Subject("work"), "outer");
  EXPECT_EQ(Sh(fmt::format("git --git-dir={}/set-aside/modules/new --work-tree=. log --format=%s",
                           RunDirectory())),
            "inner");
}

TEST_F(Repositories, LargeFileStorage) {
  Sh("git lfs install --skip-repo && git lfs track '*.bin' && echo old >old.bin && git add -A && "
     "git commit -qm lfs");
  EXPECT_EQ(Work("git status --porcelain", "[worktree]\nwritable = []"), "");
  Work(
      "rm old.bin && git checkout -q old.bin && grep -q old old.bin\n"
      "echo new >new.bin && git add -A && git commit -qm more");
  EXPECT_THAT(Denied(), IsEmpty());
  EXPECT_THAT(Sh("git show HEAD:new.bin"), HasSubstr("oid sha256:"));
  EXPECT_EQ(Sh("rm new.bin && git checkout -q new.bin && cat new.bin"), "new");
}

TEST_F(Repositories, HostUpkeepDoesNotDisturbTheWorker) {
  Background run(InTwoParts(
      kEditAndCommit,
      "git fsck >&2 && git log -1 --format=%s main && git commit -q --allow-empty -m later"));
  ASSERT_TRUE(run.AwaitOutput("ready"));
  EXPECT_EQ(Sh("git status --porcelain"), "M src/app.txt");
  CommitOnMain("echo x >x");
  Sh("git pack-refs --all && git gc -q && touch go");
  EXPECT_EQ(run.Wait().out, "ready\ninitial\n");
  EXPECT_EQ(Sh("git log --format=%s"), "later\nmine\ninitial");
}

TEST_F(Repositories, ASecondRunIsRefusedUnlessReadOnly) {
  Background run(InTwoParts("", ""));
  ASSERT_TRUE(run.AwaitOutput("ready"));
  EXPECT_EQ(Status(), "");
  const Finished second = Inside("true");
  EXPECT_EQ(second.exit_code, 125);
  EXPECT_THAT(second.err, HasSubstr("another run"));
  EXPECT_EQ(Work("git log --format=%s", "[worktree]\nwritable = []"), "initial");
  EXPECT_EQ(Inside(kEditAndCommit, {"--new-worktree", "beside"}).exit_code, 0);
  EXPECT_EQ(Subject("beside"), "mine");
  Put(worktree / "go", "");
  EXPECT_EQ(run.Wait().exit_code, 0);
}

TEST_F(Repositories, CommitsLandWhenTheSupervisorIsKilled) {
  Background run(InTwoParts(std::string(kEditAndCommit) + "echo x >.envrc\n", ""));
  ASSERT_TRUE(run.AwaitOutput("ready"));
  ::kill(run.pid(), SIGKILL);
  ASSERT_TRUE(Eventually([&] { return !RunEnded().is_null(); }));
  EXPECT_EQ(Subject("work"), "mine");
  EXPECT_EQ(Status(), "");
}

TEST_F(Repositories, ManyRunsLandAtOnce) {
  std::string script;
  for (int i = 0; i < 6; ++i) {
    script += fmt::format(
        "{0} exec --new-worktree t{1} -- sh -c 'echo {1} >f; git add f; git commit -qm t{1}' &\n",
        CordonProgram(), i);
  }
  Sh(script + "git pack-refs --all; wait");
  EXPECT_EQ(Sh("git for-each-ref --format='%(subject)' 'refs/heads/t*' refs/cordon | xargs"),
            "t0 t1 t2 t3 t4 t5");
}

TEST_F(Repositories, ARunThatChangesNothingStartsNoGit) {
  // Cordon prefers the system's git, so the spy takes its place. The state is absent in a sandbox.
  Put(scratch / "spy",
      fmt::format("#!/bin/sh\n[ -d {0} ] && touch {0}/ran\nexec {1}/git \"$@\"\n", state,
                  Sh("git --exec-path")),
      0755);
  const auto spied = [&](std::string_view profile, std::string_view script) {
    Sh(
        fmt::format("unshare -c --keep-caps -m sh -c "
                    "'mount --bind {} /usr/bin/git && {} exec -p {} -- sh -c \"{}\"'",
                    scratch / "spy", CordonProgram(), SaveProfile(profile), script));
  };
  spied("[filesystem]\nhide = ['src']", "touch README.md && git status");
  EXPECT_FALSE(exists(state / "ran"));
  spied("", "git commit -q --allow-empty -m mine");
  EXPECT_TRUE(exists(state / "ran"));
}

TEST_F(Repositories, WhatLandsBelongsToTheRepositorysOwner) {
  const uid_t owner = ::geteuid() == 0 ? 4321 : ::geteuid();
  Sh(fmt::format("echo old >.envrc && chmod 755 ../.. && chown -R {} ../project .", owner));
  Work(std::string(kEditAndCommit) + "git branch new/one && echo x >.envrc");
  EXPECT_EQ(Sh(fmt::format("find ../project . ! -uid {}", owner)), "");
  EXPECT_EQ(Sh("git --git-dir=../project/.git log -1 --format=%s new/one"), "mine") << summary;
}

TEST_F(Repositories, IdentityCarriesOverAndCredentialsDoNot) {
  Put(home / "dotfiles/config",
      "[include]\npath = ~/dotfiles/name\n[includeIf \"gitdir:~/project/\"]\npath = "
      "~/dotfiles/email\n"
      "[includeIf \"gitdir:~/other/\"]\npath = ~/dotfiles/other\n[commit]\ngpgsign = true\n"
      "[credential]\nhelper = !echo password=SECRET\n[url "
      "\"https://SECRET@example.com/\"]\ninsteadOf = x:\n");
  Put(home / "dotfiles/name", "[user]\nname = Included\n");
  Put(home / "dotfiles/email", "[user]\nemail = work@example.com\n");
  Put(home / "dotfiles/other", "[user]\nemail = other@example.com\n");
  Put(home / ".config/git/ignore", "*.swp\n");
  Sh("ln -sf dotfiles/config ~/.gitconfig && git remote add origin https://u:SECRET@example.com/r "
     "&& "
     "git config http.https://example.com/.extraheader 'AUTHORIZATION: SECRET'");
  EXPECT_EQ(Sh("git config -l | grep -c SECRET"), "4");
  const std::string seen =
      Work("touch a.swp b && git add -A && git commit -qm mine && git config -l");
  EXPECT_THAT(seen, Not(HasSubstr("SECRET")));
  EXPECT_THAT(seen, HasSubstr("remote.origin.url=https://example.com/r"));
  EXPECT_EQ(Sh("git show --name-only --format='%an %ae'"), "Included work@example.com\n\nb");
}

TEST_F(Repositories, PushAndTrackingWorkInside) {
  EXPECT_EQ(Work("git init -q --bare /tmp/remote && git remote add origin /tmp/remote\n"
                 "git push -qu origin work >/dev/null && git rev-parse --abbrev-ref @{u}"),
            "origin/work");
  EXPECT_EQ(Sh("git remote && find ../project/.git -name '*.lock'"), "");
}

}  // namespace
}  // namespace cordon::test
