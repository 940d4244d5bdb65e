#include <csignal>

#include "supervised.h"

namespace cordon::test {
namespace {

class Endings : public Supervised {
 protected:
  static constexpr const char* kCommitThenWait =
      "echo two >>src/app.txt && git commit -qam 'by the worker' && echo ready && sleep 600";

  pid_t KeeperOf(const Background& run) const {
    return std::stoi(Sh(fmt::format("pgrep -P {} -x cordon-keeper", run.pid())));
  }

  bool Sealed() const {
    return Eventually([&] { return !RunEnded().is_null(); });
  }

  // Freezes the keeper first, so that it cannot react to the supervisor's death.
  void KillBoth(Background& run) const {
    const pid_t keeper = KeeperOf(run);
    ::kill(keeper, SIGSTOP);
    run.Signal(SIGKILL);
    run.Wait();
    ::kill(keeper, SIGKILL);
    ASSERT_TRUE(Eventually([&] { return ::kill(keeper, 0) != 0; }));
    ASSERT_TRUE(RunEnded().is_null());
  }
};

TEST_F(Endings, TheWorkersOwnFailure) {
  EXPECT_EQ(Inside("exit 7").exit_code, 7);
  EXPECT_EQ(RunEnded()["exit_code"], 7);
  ExpectEnding("failed", "worker_failed");
}

TEST_F(Endings, AProgramThatCannotRun) {
  const Finished missing = Cordon({"exec", "--", "no-such-program"});
  EXPECT_EQ(missing.exit_code, 127);
  EXPECT_THAT(missing.err, HasSubstr("no-such-program"));
  EXPECT_EQ(Cordon({"exec", "--", "./README.md"}).exit_code, 126);
}

TEST_F(Endings, TheTimeLimit) {
  const Finished finished = Inside("sleep 600", {"--time", "0.2s"});
  EXPECT_EQ(finished.exit_code, 124) << finished;
  EXPECT_EQ(Culprit()["control"], "time_limit");
  EXPECT_EQ(Records("run_started").at(0)["overrides"]["limits"]["time"], "0.2s");
  ExpectEnding("stopped", "time_limit");
}

TEST_F(Endings, TheToolCallLimit) {
  const Finished finished = Under("[limits]\ntool_calls = 2", "while " + Hook(BashCall("ls")) +
                                                                  "; do echo ran; done; sleep 600");
  EXPECT_EQ(finished.exit_code, 123) << finished;
  EXPECT_EQ(Records("decision").size(), 3);
  EXPECT_EQ(Culprit()["verdict"], "deny");
  ExpectEnding("stopped", "tool_call_limit");
}

TEST_F(Endings, ARuleThatStopsTheRun) {
  const Finished finished = Under(std::string(kDenyPublish) + "stop = true",
                                  Hook(BashCall("npm publish")) + "; sleep 600");
  EXPECT_EQ(finished.exit_code, 123) << finished;
  EXPECT_EQ(Culprit()["rule"], "no-publish");
  ExpectEnding("stopped", "policy_stop");
}

TEST_F(Endings, TheOperatorsStopLandsTheWorkBeforeItReturns) {
  Background run(InsideCommand(kCommitThenWait));
  ASSERT_TRUE(run.AwaitOutput("ready")) << run.err();
  EXPECT_EQ(Cordon({"stop", "last"}).exit_code, 0);
  EXPECT_EQ(Sh("git log -1 --format=%s"), "by the worker");
  EXPECT_EQ(run.Wait().exit_code, 123);
  EXPECT_EQ(Culprit()["by"]["uid"], ::getuid());
  ExpectEnding("stopped", "operator_stop");
  EXPECT_THAT(Cordon({"stop", "last"}).err, HasSubstr("not running"));
}

TEST_F(Endings, ASignalKeepsTheWorkersStatus) {
  Background run(InsideCommand("trap 'exit 42' TERM; echo ready; while :; do sleep 0.05; done"));
  ASSERT_TRUE(run.AwaitOutput("ready"));
  run.Signal(SIGTERM);
  EXPECT_EQ(run.Wait().exit_code, 42);
  ExpectEnding("stopped", "operator_stop");
}

TEST_F(Endings, NothingIsAllowedDuringTheGracePeriod) {
  Put(worktree / "call.sh", Hook(BashCall("ls")) + "; echo status $?");
  Background run(
      InsideCommand("trap 'sh call.sh; exit' TERM; echo ready; while :; do sleep 0.05; done",
                    "[containment]\ngrace = \"1m\""));
  ASSERT_TRUE(run.AwaitOutput("ready"));
  run.Signal(SIGTERM);
  EXPECT_THAT(run.Wait().out, HasSubstr("status 2"));
}

TEST_F(Endings, AKilledSupervisorsWorkLandsWithNoFurtherCommand) {
  Background run(InsideCommand(kCommitThenWait));
  ASSERT_TRUE(run.AwaitOutput("ready")) << run.err();
  ::kill(-run.pid(), SIGKILL);
  ASSERT_TRUE(Sealed());
  EXPECT_EQ(Sh("git log -1 --format=%s"), "by the worker");
  EXPECT_NE(Outside("pgrep -x sleep").exit_code, 0);
  ExpectEnding("lost", "supervisor_lost");
}

TEST_F(Endings, WhenBothDieTheNextCommandFinishes) {
  Background run(InsideCommand(kCommitThenWait));
  ASSERT_TRUE(run.AwaitOutput("ready")) << run.err();
  KillBoth(run);
  Sh(R"(printf '{"v":1,"torn' >>)" + ShellQuote(LastJournal().native()));
  EXPECT_THAT(Cordon({"runs"}).err, HasSubstr("closed run"));
  EXPECT_EQ(Sh("git log -1 --format=%s"), "by the worker");
  ExpectEnding("lost", "supervisor_lost");
}

TEST_F(Endings, AfterARestartTheNextCommandSaysSo) {
  Background run(InsideCommand(kCommitThenWait));
  ASSERT_TRUE(run.AwaitOutput("ready")) << run.err();
  KillBoth(run);
  Put(scratch / "boot_id", "00000000-0000-4000-8000-000000000000\n");
  Sh(fmt::format(
      "unshare -c --keep-caps -m sh -c 'mount --bind {} /proc/sys/kernel/random/boot_id "
      "&& {} runs'",
      scratch / "boot_id", CordonProgram()));
  EXPECT_EQ(Sh("git log -1 --format=%s"), "by the worker");
  ExpectEnding("lost", "host_restarted");
}

TEST_F(Endings, ADeadKeeperStopsTheRun) {
  Background run(InsideCommand(kCommitThenWait));
  ASSERT_TRUE(run.AwaitOutput("ready")) << run.err();
  ::kill(KeeperOf(run), SIGKILL);
  EXPECT_THAT(run.Wait().err, HasSubstr("next cordon command"));
  EXPECT_EQ(Records("control_fired").at(0)["control"], "keeper");
  Cordon({"runs"});
  EXPECT_EQ(Sh("git log -1 --format=%s"), "by the worker");
}

TEST_F(Endings, AFullDiskDeniesTheCallAndStopsTheRun) {
  Put(worktree / "calls.sh", "while " + Hook(BashCall("echo " + std::string(20'000, 'x'))) +
                                 "; do echo ran; done; sleep 600");
  const Finished finished =
      Outside(fmt::format("mkdir ../small && unshare -c --keep-caps -m sh -c 'mount -t tmpfs -o "
                          "size=600k tmpfs ../small; "
                          "CORDON_STATE_DIR=$HOME/small/state {} exec -- sh calls.sh; status=$?; "
                          "cp -a ../small/state {}; exit $status'",
                          CordonProgram(), state));
  EXPECT_EQ(finished.exit_code, 123) << finished;
  const auto ran = static_cast<std::size_t>(std::ranges::count(Split(finished.out, '\n'), "ran"));
  EXPECT_GT(ran, 0);
  EXPECT_LE(ran, Records("decision").size());
  EXPECT_EQ(RunEnded()["cause"]["control"], "journal");
  ExpectEnding("stopped", "control_failed");
}

TEST_F(Endings, AKernelThatRefusesNamespacesIsARefusal) {
  const Finished finished = Outside(fmt::format(
      "unshare -r sh -c 'echo 0 >/proc/sys/user/max_user_namespaces && {} exec -- touch ran'",
      CordonProgram()));
  EXPECT_EQ(finished.exit_code, 125) << finished;
  EXPECT_THAT(finished.err, HasSubstr("max_user_namespaces"));
  EXPECT_FALSE(std::filesystem::exists(worktree / "ran"));
  EXPECT_EQ(Culprit()["state"], "failed");
  ExpectEnding("refused", "control_failed");
}

}  // namespace
}  // namespace cordon::test
