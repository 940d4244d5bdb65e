#include <gmock/gmock.h>

#include "e2e/harnesses/fixture/harness_run.h"

namespace cordon::test {
namespace {

using Codex = HarnessRun;

TEST_F(Codex, LeavesNoWayToRunACommandUnseenOutsideCodeMode) {
  const std::string patch =
      "*** Begin Patch\n*** Add File: src/b\n+x\n*** Add File: .envrc\n+x\n"
      "*** End Patch";
  endpoint.Follow(
      {OneByOne({{"apply_patch", patch},
                 {"exec_command", {{"cmd", "apply_patch <<'E'\n" + patch + "\nE"}}},
                 {"exec_command", {{"cmd", "touch out"}, {"workdir", "/usr"}}},
                 {"exec_command", {{"cmd", "test -t 0 && touch typed"}, {"tty", true}}}})});
  const Finished run = RunHarness(kCodexDriver, "harness.model = 'gpt-5.5'");
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_FALSE(InWorktree("src/b"));
  EXPECT_FALSE(InWorktree(".envrc"));
  EXPECT_EQ(DecisionOn("touch out")["verdict"], "deny");
  EXPECT_FALSE(InWorktree("typed"));
  const Json request = Json::parse(endpoint.requests().back().body);
  EXPECT_EQ(request.at("model"), "gpt-5.5");
  for (const Json& tool : request.at("tools")) EXPECT_NE(tool.at("type"), "web_search");
}

TEST_F(Codex, HasEveryToolMapped) {
  const model::Call every_inner_tool{"exec", R"(
    for (const {name} of ALL_TOOLS) {
      if (name.includes("request_user_input")) continue;
      try { await tools[name]({}); } catch {}
    })"};
  endpoint.Follow({OneByOne({every_inner_tool,
                             {"list_agent_models"},
                             {"clock.sleep", {{"duration_ms", 1}}},
                             {"collaboration.list_agents"}})});
  const Finished run = RunHarness(kCodexDriver, "[ask]\nmode = 'deny'");
  ASSERT_EQ(run.exit_code, 0) << run;
  const std::vector<Json> decisions = Decisions("tool_call");
  EXPECT_GT(decisions.size(), 6);
  for (const Json& decision : decisions) {
    EXPECT_FALSE(decision.contains("ask")) << decision.at("tool");
  }
}

}  // namespace
}  // namespace cordon::test
