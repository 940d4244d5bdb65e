#include <csignal>

#include "supervised.h"

namespace cordon::test {
namespace {

class Asking : public Supervised {
 protected:
  static std::string Mode(std::string_view settings) {
    return fmt::format("{}\n[ask]\n{}\n", kAskDeploy, settings);
  }

  static std::string Deploy() { return Hook(BashCall("deploy prod")) + "; echo status $?"; }

  // Waits until a call is parked.
  std::string AskId() const {
    std::string listed;
    EXPECT_TRUE(Eventually([&] { return !(listed = Cordon({"asks", "--json"}).out).empty(); }));
    return Json::parse(listed)["id"];
  }

  Json LastDecision() const { return Records("decision").back(); }
};

TEST_F(Asking, ByDefaultAnAskIsDeniedAtOnceWithTheReason) {
  const Finished finished = Under(kAskDeploy, Deploy());
  EXPECT_THAT(finished.out, HasSubstr("status 2"));
  EXPECT_THAT(finished.err, HasSubstr("Deploys need a second look."));
  EXPECT_THAT(finished.err, HasSubstr("nobody is watching"));
  EXPECT_EQ(LastDecision()["ask"]["outcome"], "unattended");
}

TEST_F(Asking, AcceptIsRecordedAsAnAutoAccept) {
  EXPECT_THAT(Under(Mode("mode = 'accept'"), Deploy()).out, HasSubstr("status 0"));
  EXPECT_EQ(LastDecision()["accepted_via"], "ask_default");
}

TEST_F(Asking, WaitParksOneCallUntilItIsApproved) {
  Background run(InsideCommand(
      fmt::format("({}) & until [ -e go ]; do sleep 0.05; done; {} && echo other; wait", Deploy(),
                  Hook(BashCall("ls", "call-2"))),
      Mode("mode = 'wait'")));
  const std::string id = AskId();
  EXPECT_THAT(Cordon({"asks"}).out, HasSubstr("deploy prod"));
  Put(worktree / "go", "");
  ASSERT_TRUE(run.AwaitOutput("other"));

  Background approval(CordonCommand({"approve", id, "--note", "looks fine"}));
  const pid_t approver = approval.pid();
  EXPECT_EQ(approval.Wait().exit_code, 0);
  EXPECT_THAT(run.Wait().out, HasSubstr("status 0"));
  const Json decision = LastDecision();
  EXPECT_EQ(decision["auto_accepted"], false);
  EXPECT_EQ(decision["approver"],
            Json({{"uid", ::getuid()}, {"pid", approver}, {"terminal", false}}));
  EXPECT_EQ(decision["ask"]["note"], "looks fine");
  EXPECT_THAT(Cordon({"explain", "last", decision["seq"].dump()}).out, HasSubstr("script"));
  EXPECT_THAT(Cordon({"approve", id}).err, HasSubstr("no ask"));
}

TEST_F(Asking, AnApprovalFromATerminalIsKnownAsOne) {
  Background run(InsideCommand(Deploy(), Mode("mode = 'wait'")));
  Sh(fmt::format("script -qec '{} approve {}' /dev/null", CordonProgram(), AskId()));
  run.Wait();
  EXPECT_EQ(LastDecision()["approver"]["terminal"], true);
}

TEST_F(Asking, ARejectionsNoteReachesTheModel) {
  Background run(InsideCommand(Deploy(), Mode("mode = 'wait'")));
  EXPECT_EQ(Cordon({"reject", AskId(), "-m", "use staging"}).exit_code, 0);
  const Finished finished = run.Wait();
  EXPECT_THAT(finished.out, HasSubstr("status 2"));
  EXPECT_THAT(finished.err, HasSubstr("use staging"));
  EXPECT_EQ(LastDecision()["ask"]["outcome"], "rejected");
}

TEST_F(Asking, TheDeadlineDenies) {
  EXPECT_THAT(Under(Mode("mode = 'wait'\ntimeout = '0.2s'"), Deploy()).out, HasSubstr("status 2"));
  EXPECT_EQ(LastDecision()["ask"]["outcome"], "timeout");
}

TEST_F(Asking, ACallerThatGoesAwayIsADisconnect) {
  Put(worktree / "call.json", Dump(BashCall("deploy prod")));
  Background run(InsideCommand(
      "$CORDON_HOOK claude <call.json & until [ -e go ]; do sleep 0.05; done; kill $!; sleep 600",
      Mode("mode = 'wait'")));
  AskId();
  Put(worktree / "go", "");
  ASSERT_TRUE(Eventually([&] { return !Records("decision").empty(); }));
  EXPECT_EQ(LastDecision()["ask"]["outcome"], "disconnected");
  EXPECT_EQ(Cordon({"asks", "--json"}).out, "");
}

TEST_F(Asking, TheNotifyCommandHearsOfIt) {
  const std::string notify =
      fmt::format("notify = ['sh', '-c', 'cat >{}; {} approve $CORDON_ASK_ID']", scratch / "heard",
                  CordonProgram());
  EXPECT_THAT(Under(Mode("mode = 'wait'\n" + notify), Deploy()).out, HasSubstr("status 0"));
  EXPECT_EQ(Json::parse(Get(scratch / "heard"))["input"]["command"], "deploy prod");
}

TEST_F(Asking, AnAskLargerThanASocketsBufferIsNotifiedWhole) {
  const std::string command = "deploy " + std::string(900'000, 'x');
  Put(worktree / "call.json", Dump(BashCall(command)));
  const std::string notify =
      fmt::format("notify = ['sh', '-c', 'cat >{}; {} approve $CORDON_ASK_ID']", scratch / "heard",
                  CordonProgram());
  EXPECT_EQ(Under(Mode("mode = 'wait'\n" + notify), "$CORDON_HOOK claude <call.json").exit_code, 0);
  EXPECT_TRUE(Json::parse(Get(scratch / "heard"))["input"]["command"] == command);
}

TEST_F(Asking, TheWorkerCannotApproveItself) {
  std::filesystem::copy_file(CordonProgram(), worktree / "cordon");
  const std::string approve = fmt::format(
      "until [ -s id ]; do sleep 0.05; done; "
      "CORDON_STATE_DIR={} ./cordon approve $(cat id); echo tried $?",
      state);
  Background run(
      InsideCommand(fmt::format("({}) & {}; wait", Deploy(), approve), Mode("mode = 'wait'")));
  const std::string id = AskId();
  Put(worktree / "id", id);
  ASSERT_TRUE(run.AwaitOutput("tried 2")) << run.out() << run.err();
  EXPECT_TRUE(Records("decision").empty());
  // The control: the same command works from outside.
  EXPECT_EQ(Cordon({"approve", id}).exit_code, 0);
  EXPECT_THAT(run.Wait().out, HasSubstr("status 0"));
}

TEST_F(Asking, GuardWaitsForAnAnswerToo) {
  const std::string payload = Dump(BashCall("deploy prod"));
  Subprocess guard = CordonCommand({"guard", "claude", "-p", SaveProfile(Mode("mode = 'wait'"))});
  guard.input = payload;
  Background waiting(guard);
  const std::string id = AskId();
  const std::string other = Dump(BashCall("ls", "call-2"));
  guard.input = other;
  EXPECT_EQ(Must(RunSubprocess(guard)).exit_code, 0);
  Cordon({"approve", id});
  EXPECT_EQ(waiting.Wait().exit_code, 0);
  EXPECT_EQ(LastDecision()["ask"]["outcome"], "approved");
}

}  // namespace
}  // namespace cordon::test
