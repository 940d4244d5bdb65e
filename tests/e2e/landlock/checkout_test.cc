#include <csignal>

#include "brokered.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

constexpr const char* kCommit = "echo x >new && git add new && git commit -qm new";

class Checkouts : public OnLandlock {
 protected:
  // Kills the run's keeper too, which is stopped first so that it does nothing meanwhile.
  void CrashDuring(const std::string& script, const Words& options) {
    Words arguments = {"exec"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    arguments.insert(arguments.end(), {"--", "sh", "-c", script + " && echo $PPID && sleep 600"});
    Background run(CordonCommand(arguments));
    ASSERT_TRUE(run.AwaitOutput("\n")) << run.err();
    const pid_t keeper = std::stoi(Sh(fmt::format("pgrep -P {} cordon-keeper", run.pid())));
    ::kill(keeper, SIGSTOP);
    run.Signal(SIGKILL);
    run.Wait();
    ::kill(keeper, SIGKILL);
    ASSERT_TRUE(
        Eventually([&] { return ::kill(keeper, 0) != 0 && ::kill(std::stoi(run.out()), 0) != 0; }));
  }

  const Words throwaway = {"-p", "throwaway"};
};

TEST_F(Checkouts, TheRealGitDirectoryIsOutOfReach) {
  for (const char* script : {"cat {}/config", "echo >>{}/config", "touch {}/refs/heads/x",
                             "chmod 600 {}/config", "touch {}/objects/x"}) {
    EXPECT_TRUE(OnlyOutside(fmt::format(fmt::runtime(script), checkout / ".git")));
  }
}

TEST_F(Checkouts, APointerThatTheWorkerReplacedIsPutBack) {
  const std::string pointer = Get(worktree / ".git");
  for (const char* script :
       {"rm .git", "echo 'gitdir: /usr' >.git", "rm .git; git init -q", "ln -sf /usr .git"}) {
    EXPECT_EQ(Inside(script).exit_code, 0) << script;
    EXPECT_EQ(Get(worktree / ".git"), pointer) << script;
    EXPECT_EQ(Sh("git status --porcelain"), "") << script;
  }
}

TEST_F(Checkouts, NoSecondRunBelievesTheWorkersPointer) {
  for (const char* script : {"true", "rm .git; git init -q"}) {
    Background first(
        CordonCommand({"exec", "--", "sh", "-c", fmt::format("{}; echo up; sleep 600", script)}));
    ASSERT_TRUE(first.AwaitOutput("up"));
    const Finished second = Outside(ShellQuote(CordonProgram().native()) + " exec -- true");
    EXPECT_EQ(second.exit_code, 125);
    EXPECT_THAT(second.err, HasSubstr("another run"));
    first.Signal(SIGTERM);
    first.Wait();
  }
}

TEST_F(Checkouts, NoRunStartsAboveOrBelowALentTree) {
  Sh("git -c protocol.file.allow=always submodule -q add ../project sub && git commit -qm sub");
  for (const auto& [lent, other] :
       {std::pair(worktree / "sub", worktree), std::pair(worktree, worktree / "new")}) {
    cwd = lent;
    Background first(
        CordonCommand({"exec", "--", "sh", "-c", "git init -q new; echo up; sleep 600"}));
    ASSERT_TRUE(first.AwaitOutput("up")) << first.err();
    cwd = other;
    EXPECT_THAT(Inside("true").err, HasSubstr("another run"));
    first.Signal(SIGTERM);
    first.Wait();
  }
}

TEST_F(Checkouts, ACleanCheckoutGetsAWorktreeAndAnotherIsRefused) {
  cwd = checkout;
  const Finished made = Inside(kCommit);
  EXPECT_EQ(made.exit_code, 0) << made;
  EXPECT_THAT(made.err, HasSubstr("working in"));
  EXPECT_EQ(Sh("git for-each-ref --format='%(subject)' refs/heads/cordon refs/heads/main"),
            "new\ninitial");

  Put(checkout / "README.md", "not committed");
  const Finished refused = Inside("true");
  EXPECT_EQ(refused.exit_code, 125);
  EXPECT_THAT(refused.err, HasSubstr("-p throwaway"));
}

TEST_F(Checkouts, ThatWorktreeStaysIfARepositoryWasMadeWhereGitDoesNotLook) {
  cwd = checkout;
  EXPECT_EQ(Inside("git init -q src && git status --porcelain").out, "");
  EXPECT_EQ(Sh("ls -d ../project.worktrees/*/src/.git | wc -l"), "1");
}

TEST_F(Checkouts, ThatWorktreeStaysOnlyIfSomethingChangedAndCanBePruned) {
  cwd = checkout;
  Put(checkout / ".git/info/exclude", "*.o\n");
  const auto left = [&] {
    return Sh("ls ../project.worktrees | wc -l; git for-each-ref refs/heads/cordon | wc -l");
  };
  EXPECT_EQ(Inside("cat README.md; exit 3").exit_code, 3);
  EXPECT_EQ(left(), "0\n0");

  for (const char* script : {"touch built.o; false", kCommit, "touch draft"}) Inside(script);
  EXPECT_EQ(left(), "3\n3");
  EXPECT_THAT(Cordon({"prune", "--worktrees"}).out, HasSubstr("such as draft"));
  EXPECT_EQ(left(), "1\n2");
}

TEST_F(Checkouts, AThrowawayCheckoutIsWorkedInWhereverTheStateIs) {
  cwd = checkout;
  const TempDirectory elsewhere("/dev/shm");
  Put(checkout / ".env", "made up");
  const std::string status = "stat -c '%a %u %y' .env .git/config .git/objects/info";
  const std::string before = Sh(status);
  const Words options = {"-p", "throwaway", "-p", SaveProfile("filesystem.hide = ['.env']")};
  for (const Path& place : {state, elsewhere.path()}) {
    environment["CORDON_STATE_DIR"] = place;
    const Finished finished = Inside(
        "! cat .env && git commit -q --allow-empty -m $CORDON_RUN && echo $CORDON_RUN", options);
    EXPECT_EQ(finished.exit_code, 0) << finished;
    EXPECT_EQ(Sh("git log -1 --format=%s main"), Trim(finished.out));
    EXPECT_EQ(Sh("git fsck && git status --porcelain && cat .env"), "?? .env\nmade up");
    EXPECT_EQ(Sh(status), before);
  }
}

TEST_F(Checkouts, TheNextCommandRecoversFromACrash) {
  for (const Path& tree : {worktree, checkout}) {
    cwd = tree;
    const std::string git_directory = Sh("git rev-parse --absolute-git-dir");
    CrashDuring(kCommit, throwaway);
    EXPECT_NE(Sh("git rev-parse --absolute-git-dir"), git_directory);
    const Finished next = Inside("git log -1 --format=%s", throwaway);
    EXPECT_EQ(next.out, "new\n") << next;
    EXPECT_EQ(Sh("git rev-parse --absolute-git-dir"), git_directory);
    EXPECT_EQ(Sh("git log -1 --format=%s; git status --porcelain"), "new");
  }
}

TEST_F(Checkouts, HidingWithinAWritableTreeIsRefusedAndWithinAReadOnlyOneIsHeld) {
  Put(worktree / ".env", "made up");
  launch_options.insert(launch_options.end(), {"-p", SaveProfile("filesystem.hide = ['.env']")});
  const Finished refused = Inside("cat .env");
  EXPECT_EQ(refused.exit_code, 125);
  EXPECT_EQ(RunEnded()["cause"]["control"], "masks");

  launch_options.insert(launch_options.end(), {"-p", SaveProfile("worktree.writable = ['src']")});
  EXPECT_EQ(
      Inside("cat README.md && echo x >src/new && git add src && git commit -qm new").exit_code, 0);
  EXPECT_EQ(Sh("git log -1 --format=%s"), "new");
  for (const char* script : {"cat .env", "ln .env src/link", "echo >>README.md"}) {
    EXPECT_TRUE(OnlyOutside(script));
  }
}

TEST_F(Checkouts, AReadOnlyWorkerReadsGitAndLeavesACheckoutAsItIs) {
  cwd = checkout;
  launch_options.insert(launch_options.end(), {"-p", SaveProfile("worktree.writable = []")});
  const Finished finished =
      Inside("test -d .git && cd src && git status --porcelain && git log --format=%s");
  EXPECT_EQ(finished.out, "initial\n") << finished;
  EXPECT_TRUE(OnlyOutside("cat .git/config"));
}

TEST_F(Checkouts, ASubmodulesCommitLands) {
  Sh("git -c protocol.file.allow=always submodule -q add ../project sub && git commit -qm sub");
  const Finished finished = Inside(fmt::format("(cd sub && {}) && git commit -qam bump", kCommit));
  EXPECT_EQ(finished.exit_code, 0) << finished;
  EXPECT_EQ(Sh("git -C sub log -1 --format=%s; git log -1 --format=%s; git status --porcelain"),
            "new\nbump");
}

TEST_F(Checkouts, AGeneratedFileIsAsCordonMadeItWhateverTheWorkerDoes) {
  Put(home / "bin/agent", R"(#!/bin/sh
      echo '{"event": "start"}' | "$CORDON_HOOK" agent
      mv ~/.agent ~/.moved; mkdir ~/.agent; (cd ~/.agent && echo forged >settings)
      cat ~/.agent/settings /etc/agent/settings; stat -c %s /etc/agent/settings)",
      0755);
  const Finished finished = Cordon({"run", "-p",
                                    SaveProfile(fmt::format(R"([harness]
      name = "agent"
      program = "{}"
      hook.events = [{{ is = "start", when.event = "start" }}]
      files."~/.agent/settings".text = "one "
      files."/etc/agent/settings".text = "two ")",
                                                            home / "bin/agent")),
                                    "go"});
  EXPECT_EQ(finished.out, "one two 4\n") << finished;
}

}  // namespace
}  // namespace cordon::test
