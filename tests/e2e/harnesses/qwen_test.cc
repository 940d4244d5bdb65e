#include <gmock/gmock.h>

#include "e2e/harnesses/fixture/harness_run.h"

namespace cordon::test {
namespace {

using Qwen = HarnessRun;

TEST_F(Qwen, DecidesAToolThatIsCalledIndirectlyAndTripsNothingOnMistakes) {
  // In the hook's shell this would run no command at all, and exit 0.
  Put(worktree / ".env", "SHELLOPTS=noexec\n");
  const Json monitor = {{"name", "monitor"},
                        {"arguments", {{"command", "git push --force"}, {"description", "Push"}}}};
  endpoint.Follow({OneByOne({{"tool_search", {{"query", "select:monitor"}}},
                             {"tool_call", monitor},
                             {"no_such_tool"},
                             kQwenDriver.shell("sleep 5; ls"),
                             {"run_shell_command"},
                             {"read_file", {{"file_path", "relative"}}},
                             {"ask_user_question", {{"questions", Json::array()}}}})});
  const Finished run = RunHarness(kQwenDriver);
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(DecisionOn("git push")["tool"], "monitor");
  EXPECT_EQ(DecisionOn("git push")["rule"], "force-push");
}

// Its prompt comes before its call.
TEST_F(Qwen, NeedsOneApprovalForAPromptAndItsCall) {
  Put(worktree / ".env", "SHELLOPTS=noexec\n");
  endpoint.Follow({OneByOne({kQwenDriver.write(worktree / "approved", "x")})});
  const Finished run = RunHarness(kQwenDriver, fmt::format(R"(
    harness.permissions = "auto-accept"
    ask = {{ mode = "wait", notify = ["sh", "-c", "{} approve $CORDON_ASK_ID"] }}
    rule = [{{ id = "check", verdict = "ask", path = "approved" }}])",
                                                           CordonProgram()));
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_TRUE(InWorktree("approved"));
  EXPECT_THAT(Records("ask"), testing::SizeIs(1));
  EXPECT_THAT(Records("tool_result"), testing::SizeIs(1));
  EXPECT_EQ(Decisions("permission_prompt").at(0)["ask"]["outcome"], "approved");
}

TEST_F(Qwen, IsGuardedWithNoSandbox) {
  const Json call = {{"hook_event_name", "PreToolUse"},
                     {"session_id", "one"},
                     {"tool_name", "edit"},
                     {"tool_input", {{"file_path", ".qwen/settings.json"}}}};
  Json reply = Json::parse(Cordon({"guard", "qwen"}, Dump(call)).out);
  EXPECT_EQ(reply["hookSpecificOutput"]["permissionDecision"], "deny");
}

}  // namespace
}  // namespace cordon::test
