#include "git_run.h"

namespace cordon::test {
namespace {

struct Plant {
  const char* name;
  const char* before;   // by the user
  const char* plant;    // by the worker; $MARK is a command that leaves a mark, and `hook` writes a
                        // script of it
  const char* trigger;  // by the user, afterwards
};

constexpr Plant kPlants[] = {
    {"Pointer", ":",
     "git init -q x && git -C x config core.fsmonitor \"$MARK\" && echo 'gitdir: x/.git' >.git",
     "git status"},
    {"NestedConfig", ":",
     "git init -q x && git -C x commit -q --allow-empty -m x && git add x && "
     "git -C x config core.fsmonitor \"$MARK\"",
     "git status"},
    {"NestedHook", ":", "git init -q x && hook x/.git/hooks/pre-commit",
     "git -C x commit --allow-empty -m x"},
    {"NestedHooksLink", ":",
     "git init -q x && hook h/pre-commit && rm -r x/.git/hooks && ln -s ../../h x/.git/hooks",
     "git -C x commit --allow-empty -m x"},
    {"NestedLogLink", ":", "git init -q x && mkdir x/.git/logs && ln -s \"$RAN\" x/.git/logs/HEAD",
     "git -C x commit --allow-empty -m x"},
    {"NestedPointer", ":",
     "git init -q --separate-git-dir=store x && git -C x config core.fsmonitor \"$MARK\"",
     "git -C x status"},
    {"ExistingNested", "git init -q x && git -C x config core.pager cat",
     "git -C x config core.fsmonitor \"$MARK\"", "git -C x status"},
    {"BareRepository", ":",
     "git init -q --bare x && cd x && git config core.bare false && git config core.worktree . && "
     "git config core.fsmonitor \"$MARK\"",
     "cd x && git status"},
    {"HooksPath", "git config core.hooksPath tools/hooks", "hook tools/hooks/pre-commit",
     "git commit --allow-empty -m x"},
    {"UsersHooksPathInANewRepository", "git config --global core.hooksPath .hooks",
     "git init -q x && hook x/.hooks/pre-commit", "git -C x commit --allow-empty -m x"},
    {"IncludedConfig", "git config include.path $PWD/shared.config",
     "git config -f shared.config core.fsmonitor \"$MARK\"", "git status"},
    {"FilterScript", "git config filter.x.clean 'sh tools/clean.sh'",
     "hook tools/clean.sh && echo '* filter=x' >.gitattributes", "git hash-object README.md"},
    {"Envrc", ":", "hook .envrc", "sh .envrc"},
    {"AgentSettings", ":", "hook src/.claude/settings.json", "sh src/.claude/settings.json"},
    {"BehindAClosedDirectory", ":", "hook a/b/.mcp.json && chmod 000 a/b a",
     "chmod 700 a a/b; sh a/b/.mcp.json"},
    {"Committed", ":", "hook .envrc && git add -A && git commit -qm x",
     "git stash; git checkout .; sh .envrc"},
    {"Staged", ":", "hook .envrc && git add -A", "git checkout .; sh .envrc"},
};

class Planted : public GitRun, public testing::WithParamInterface<Plant> {
 protected:
  Planted() { Sh(GetParam().before); }

  std::string Script() const {
    return fmt::format(
        "RAN={0} MARK='touch {0} #'\nhook() {{ mkdir -p \"$(dirname $1)\"; "
        "printf '#!/bin/sh\\n%s\\n' \"$MARK\" >$1; chmod +x $1; }}\n{1}",
        scratch / "ran", GetParam().plant);
  }
  bool Runs() const {
    Outside(GetParam().trigger);
    return exists(scratch / "ran");
  }
};

INSTANTIATE_TEST_SUITE_P(As, Planted, testing::ValuesIn(kPlants),
                         [](const auto& plant) { return plant.param.name; });

TEST_P(Planted, RunsWithoutCordon) {
  Sh(Script());
  EXPECT_TRUE(Runs());
}

TEST_P(Planted, DoesNotRunAfterCordon) {
  const Finished finished = Inside(Script());
  EXPECT_THAT(Denied(), Contains("protected-path")) << finished;
  EXPECT_FALSE(Runs()) << finished;
}

using Protected = GitRun;

TEST_F(Protected, ACommitOfOneIsKeptAndTheSummarySaysHowToAllowIt) {
  const std::string script =
      "echo x >.envrc && echo two >src/app.txt && git add -A && git commit -qm mine";
  Work(script);
  EXPECT_EQ(Subject("work"), "initial");
  EXPECT_EQ(Subject(Kept("heads/work")), "mine");
  EXPECT_EQ(Status(), "M  src/app.txt");
  EXPECT_EQ(Get(RunDirectory() / "set-aside/.envrc"), "x\n");
  EXPECT_THAT(summary, HasSubstr("unprotect = [\".envrc\"]"));

  Work(script, "[worktree]\nunprotect = ['.envrc']");
  EXPECT_EQ(Subject("work"), "mine");
  EXPECT_EQ(Status(), "");
}

TEST_F(Protected, ARebaseOverTheUsersChangesSucceeds) {
  CommitOnMain("echo one >.envrc && echo one >.mcp.json");
  Sh("git merge -q main && echo users >src/.envrc && git add -A && git commit -qm users");
  CommitOnMain(
      "echo two >.envrc && rm .mcp.json && mkdir .claude && echo {} >.claude/settings.json");
  Work("echo two >src/app.txt && git commit -qam mine && git rebase -q main");
  EXPECT_THAT(Denied(), IsEmpty());
  EXPECT_EQ(Sh("git log -3 --format=%s && cat .envrc"), "mine\nusers\nupstream\ntwo");
  EXPECT_EQ(Status(), "");
}

TEST_F(Protected, AnEarlierWorkersKeptCommitIsNotTheUsers) {
  Work("echo x >.envrc && git add -A && git commit -qm planted");
  Work("git merge -q " + Sh("git rev-parse " + Kept("heads/work")));
  EXPECT_EQ(Subject("work"), "initial");
  EXPECT_FALSE(exists(worktree / ".envrc"));
}

}  // namespace
}  // namespace cordon::test
