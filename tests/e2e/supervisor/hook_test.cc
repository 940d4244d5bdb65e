#include <csignal>

#include "supervised.h"

namespace cordon::test {
namespace {

using HookCalls = Supervised;

TEST_F(HookCalls, AnAllowedCallIsRecordedWholeAsAutoAccepted) {
  const Finished finished = Inside(Hook(BashCall("make test")));
  EXPECT_EQ(finished.exit_code, 0) << finished;
  EXPECT_EQ(finished.err, "");
  const Json decision = Records("decision").at(0);
  EXPECT_EQ(decision["verdict"], "allow");
  EXPECT_EQ(decision["input"], Json({{"command", "make test"}}));
  EXPECT_EQ(decision["call_id"], "call-1");
  EXPECT_EQ(decision["auto_accepted"], true);
  EXPECT_EQ(decision["accepted_via"], "no_gate");
  ExpectEnding("completed", "finished");
}

TEST_F(HookCalls, ADenialGivesTheRulesReasonAndIsCounted) {
  const Finished finished = Under(kDenyPublish, Hook(BashCall("npm publish")) + "; echo status $?");
  EXPECT_THAT(finished.out, HasSubstr("status 2"));
  EXPECT_THAT(finished.err, HasSubstr("Releases go through CI."));
  EXPECT_EQ(Records("decision").at(0)["rule"], "no-publish");
  EXPECT_EQ(RunEnded()["totals"]["denials"], 1);
  ExpectEnding("completed", "finished");
}

TEST_F(HookCalls, TheRecordIsThereBeforeTheVerdictIs) {
  Background run(InsideCommand(Hook(BashCall("ls")) + " && echo answered && sleep 600"));
  ASSERT_TRUE(run.AwaitOutput("answered"));
  EXPECT_EQ(Records("decision").size(), 1);
}

TEST_F(HookCalls, WhatCannotBeReadIsDeniedOnTheRecord) {
  const Finished finished = Inside(R"sh(
    $CORDON_HOOK claude </dev/null; echo $?
    printf '{"tool_name":\377' | $CORDON_HOOK claude; echo $?
    head -c 100000 /dev/zero | tr '\0' '[' | $CORDON_HOOK claude; echo $?
    head -c 20000000 /dev/zero | $CORDON_HOOK claude; echo $?
    echo '{}' | $CORDON_HOOK no-such-dialect; echo $?)sh");
  const std::vector<Json> decisions = Records("decision");
  ASSERT_EQ(decisions.size(), 5) << finished;
  for (const Json& decision : decisions) EXPECT_EQ(decision["verdict"], "deny");
  std::vector<std::string_view> lines = Split(finished.out, '\n');
  EXPECT_EQ(std::ranges::count(lines, "2"), 5) << finished;
}

TEST_F(HookCalls, ParallelCallsWithOneIdEachGetADecision) {
  const Finished finished =
      Inside("for i in $(seq 40); do (" + Hook(BashCall("ls")) + " || echo denied) & done; wait");
  EXPECT_EQ(finished.out, "") << finished;
  EXPECT_EQ(Records("decision").size(), 40);
  ExpectEnding("completed", "finished");
}

TEST_F(HookCalls, AResultIsJoinedToItsDecision) {
  Json result = BashCall("ls", "call-2");
  result["hook_event_name"] = "PostToolUse";
  result["tool_response"] = {{"stdout", "README.md"}};
  Inside(fmt::format("{}; {}; {}", Hook(BashCall("ls", "call-2")), Hook(BashCall("pwd", "call-3")),
                     Hook(result)));
  EXPECT_EQ(Records("tool_result").at(0)["decision_seq"], Records("decision").at(0)["seq"]);
}

TEST_F(HookCalls, PathsAreResolvedInTheWorkersView) {
  const Json write = {{"hook_event_name", "PreToolUse"},
                      {"tool_name", "Write"},
                      {"tool_input", {{"file_path", "/tmp/link/motd"}, {"content", ""}}}};
  EXPECT_EQ(Inside("mkdir /tmp/link && " + Hook(write)).exit_code, 0);
  EXPECT_EQ(Inside("ln -s /etc /tmp/link && " + Hook(write)).exit_code, 2);
}

TEST_F(HookCalls, TheWorkersEnvironmentCannotChangeTheClient) {
  const Finished finished =
      Under(kDenyPublish, "export LD_PRELOAD=/no/such.so CORDON_LOG=debug HOME=/; " +
                              Hook(BashCall("npm publish")));
  EXPECT_EQ(finished.exit_code, 2) << finished;
}

TEST_F(HookCalls, ASupervisorThatHangsDenies) {
  // A stopped supervisor relays no output.
  Background run(
      InsideCommand("echo ready; exec >said 2>&1; until [ -e go ]; do sleep 0.05; done; " +
                    Hook(BashCall("ls")) + "; echo status $?; touch ended"));
  ASSERT_TRUE(run.AwaitOutput("ready"));
  run.Signal(SIGSTOP);
  Put(worktree / "go", "");
  ASSERT_TRUE(Eventually([&] { return std::filesystem::exists(worktree / "ended"); }));
  EXPECT_THAT(Get(worktree / "said"), HasSubstr("status 2"));
  EXPECT_THAT(Get(worktree / "said"), HasSubstr("gave no verdict"));
  run.Signal(SIGCONT);
  run.Wait();
}

TEST_F(HookCalls, AKeyInCordonsEnvironmentNeverReachesTheJournal) {
  environment["ANTHROPIC_API_KEY"] = "made-up-key-0123456789";
  Inside(Hook(BashCall("echo made-up-key-0123456789")));
  EXPECT_EQ(Records("decision").size(), 1);
  EXPECT_THAT(Get(LastJournal()), Not(HasSubstr("made-up-key")));
}

TEST_F(HookCalls, AFloodOfJunkStopsTheRun) {
  const Finished finished = Inside(R"sh(python3 -c '
import socket
while True:
    s = socket.socket(socket.AF_UNIX); s.connect("/run/cordon/hook.sock")
    s.sendall(b"\4\0\0\0junk"); s.close()')sh");
  EXPECT_EQ(finished.exit_code, 123) << finished;
  EXPECT_EQ(RunEnded()["cause"]["control"], "hook_limits");
  ExpectEnding("stopped", "control_failed");
}

TEST_F(HookCalls, HoldingManyLargeCallsOpenStopsTheRun) {
  const Finished finished = Inside(R"sh(python3 -c '
import socket, struct, time
held = [socket.socket(socket.AF_UNIX) for _ in range(8)]
for s in held:
    s.connect("/run/cordon/hook.sock"); s.sendall(struct.pack("I", 15 << 20))
time.sleep(600)')sh");
  EXPECT_EQ(finished.exit_code, 123) << finished;
  EXPECT_EQ(Culprit()["control"], "hook_limits");
}

TEST_F(HookCalls, FillingTheJournalStopsTheRun) {
  const Finished finished =
      Under("[limits]\njournal = \"1M\"",
            "while :; do " + Hook(BashCall("echo " + std::string(50'000, 'x'))) + "; done");
  EXPECT_EQ(finished.exit_code, 123) << finished;
  EXPECT_EQ(RunEnded()["cause"]["control"], "journal_limit");
  EXPECT_LT(std::filesystem::file_size(LastJournal()), 2 << 20);
}

}  // namespace
}  // namespace cordon::test
