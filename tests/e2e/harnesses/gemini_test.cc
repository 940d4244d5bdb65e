#include <gmock/gmock.h>

#include "e2e/harnesses/fixture/harness_run.h"

namespace cordon::test {
namespace {

using Gemini = HarnessRun;

TEST_F(Gemini, ReportsDirectoriesFailuresAndItsOwnRefusalsAndGitIgnoresTheMask) {
  Put(worktree / ".gemini/settings.json", "not JSON, which would stop Gemini CLI");
  Sh("git add .gemini && git commit -qm 'Add settings'");
  model::Call in_src = kGeminiDriver.shell("touch secret");
  in_src.input["dir_path"] = "src";
  model::Conversation conversation =
      OneByOne({in_src, kGeminiDriver.shell("git add -A && git status -s >/tmp/status; exit 3"),
                kGeminiDriver.shell("cp /tmp/status ."),
                kGeminiDriver.write(worktree / "package.json", "{}")});
  conversation.turns[0].text = "No part of the answer.";
  endpoint.Follow({conversation});
  const Finished run =
      RunHarness(kGeminiDriver, "rule = [{ id = 'no', verdict = 'deny', path = 'src/secret' }]");
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(run.out, "finished\n");
  EXPECT_EQ(DecisionOn("secret")["rule"], "no");
  EXPECT_EQ(Get(worktree / "status"), "");
  std::vector<Json> results = Records("tool_result");
  EXPECT_EQ(results.at(0)["failed"], true);
  EXPECT_EQ(results.at(1)["failed"], false);
  // Even under --yolo it wants a person for a build file.
  EXPECT_EQ(DecisionOn("package.json")["layer"], "harness");
  EXPECT_EQ(Records("model_turn").at(0)["priced"], true);
}

TEST_F(Gemini, HasPathsJudgedAsItReadsThem) {
  Put(worktree / "src/kept", "old");
  const Json edit = {
      {"file_path", "kept"}, {"instruction", "Edit"}, {"old_string", "old"}, {"new_string", "new"}};
  endpoint.Follow({{.turns = {{.calls = {kGeminiDriver.write("@src/kept", "new"),
                                         kGeminiDriver.write("src/%6bept", "new"),
                                         {"replace", edit},
                                         kGeminiDriver.write("@src/%63ontrol", "new")}}}}});
  const Finished run =
      RunHarness(kGeminiDriver, "rule = [{ id = 'no', verdict = 'deny', path = 'src/kept' }]");
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(Get(worktree / "src/kept"), "old");
  EXPECT_TRUE(endpoint.Saw("give `file_path` in full"));
  EXPECT_TRUE(InWorktree("src/control"));
}

TEST_F(Gemini, IsGuardedWithNoSandbox) {
  const auto guard = [this](const std::string& command) {
    return Cordon({"guard", "gemini"}, Dump({{"hook_event_name", "BeforeTool"},
                                             {"session_id", "one"},
                                             {"tool_name", "run_shell_command"},
                                             {"tool_input", {{"command", command}}}}));
  };
  const Finished allowed = guard("ls");
  EXPECT_EQ(allowed.exit_code, 0) << allowed;
  EXPECT_EQ(allowed.out, "");
  EXPECT_EQ(Json::parse(guard("git push --force").out)["decision"], "deny");
}

}  // namespace
}  // namespace cordon::test
