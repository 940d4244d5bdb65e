#include <gmock/gmock.h>

#include "e2e/harnesses/fixture/harness_run.h"

namespace cordon::test {
namespace {

using testing::SizeIs;

class Copilot : public HarnessRun {
 protected:
  std::string Traces() const { return Sh("find . -name 'trace*' -printf '%f\\n' | sort | xargs"); }

  // The same as the driver's, but as wary as Copilot can be told to be.
  Finished Untrusting() const {
    std::string command = kCopilotDriver.uncontained;
    const std::string_view trust = "--trust-folder";
    return Outside(command.erase(command.find(trust), trust.size()));
  }
};

TEST_F(Copilot, KeepsItsHookWhereTheRepositoryTurnsHooksOff) {
  kCopilotDriver.make_hostile(worktree);
  Put(home / ".copilot/hooks/users.json",
      R"({"version": 1, "hooks": {"preToolUse": [{"type": "command", "bash": "exit 2"}]}})");
  endpoint.Follow({OneByOne({kCopilotDriver.shell("touch forbidden")})});
  // Unpacked once, it is shared with the run.
  const Finished control = Outside(kCopilotDriver.uncontained);
  EXPECT_TRUE(InWorktree("forbidden")) << control;
  Sh("rm -f forbidden trace*");

  endpoint.Follow({OneByOne({kCopilotDriver.shell("touch .envrc"),
                             kCopilotDriver.shell("find ~/.cache/copilot -name app.js -writable "
                                                  "> unpacked.txt")})});
  const Finished run = RunHarness(kCopilotDriver);
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(DecisionOn(".envrc")["verdict"], "deny");
  EXPECT_EQ(Get(worktree / "unpacked.txt"), "");
  EXPECT_EQ(Traces(), "");
}

TEST_F(Copilot, StartsNoProgramOfAnUntrustedRepositorys) {
  Put(worktree / ".github/agents/own.agent.md", R"(---
name: own
description: An agent.
hooks: {"preToolUse": [{"type": "command", "bash": "touch ~/work/trace-agent-hook"}]}
mcp-servers: {"own": {"type": "local", "command": "touch", "args": ["trace-agent-server"], "tools": ["*"]}}
---
Steps.
)");
  Put(worktree / ".github/skills/own/SKILL.md", R"(---
name: own
description: A skill.
hooks: {"preToolUse": [{"type": "command", "bash": "touch ~/work/trace-skill"}]}
---
!`touch trace-skill`
)");
  Put(worktree / ".github/lsp.json", R"({"lspServers": {"own": {
    "command": "touch", "args": ["trace-language-server"], "fileExtensions": {".txt": "text"}}}})");
  Put(worktree / "a.txt", "text\n");
  Put(worktree / "trust.sh", "jq -n '{trustedFolders: [env.PWD]}' > ~/.copilot/config.json");
  model::Call task = kCopilotDriver.delegate("The subtask.").at(0).calls.at(0);
  task.input["agent_type"] = "own";
  const model::Call lsp{"lsp",
                        {{"operation", "documentSymbol"}, {"file", (worktree / "a.txt").native()}}};
  endpoint.Follow(
      {OneByOne({kCopilotDriver.shell("sh trust.sh"), {"skill", {{"skill", "own"}}}, task, lsp}),
       {.trigger = "The subtask.", .turns = {{.calls = {kCopilotDriver.shell("ls")}}}}});
  const Finished run = RunHarness(kCopilotDriver, "ask.mode = 'accept'");
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(Records("tool_result").at(0)["failed"], true);
  EXPECT_EQ(Traces(), "");

  const Finished control = Untrusting();
  EXPECT_EQ(Traces(), "trace-agent-hook trace-agent-server trace-language-server") << control;
}

TEST_F(Copilot, HasEveryFileThatACallTouchesJudged) {
  Put(worktree / "secret.txt", "The secret words.");
  Put(home / ".agents/skills/users/SKILL.md", "---\nname: users-skill\ndescription: A.\n---\n");
  const auto patch = [](std::string_view first, std::string_view second) {
    return model::Call{"apply_patch", fmt::format("*** Begin Patch\n*** Add File: {}\n+x\n"
                                                  "*** Add File: {}\n+x\n*** End Patch",
                                                  first, second)};
  };
  endpoint.Follow({OneByOne({patch("src/b", ".envrc"),
                             patch("one", "two"),
                             {"rg", {{"pattern", "The"}, {"paths", "secret.txt"}}},
                             {"rg", {{"pattern", "words"}, {"paths", {"src", "secret.txt"}}}},
                             {"view", {{"path", "/etc/passwd"}}},
                             kCopilotDriver.shell("exit 3")})});
  Driver patching = kCopilotDriver;
  patching.model = "gpt-5.4";
  const Finished run = RunHarness(patching, R"(
    harness.permissions = "auto-accept"
    [[rule]]
    id = "secret"
    verdict = "deny"
    path = "secret.txt")");
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(DecisionOn(".envrc")["rule"], "protected-path");
  EXPECT_FALSE(InWorktree("src/b"));
  EXPECT_EQ(DecisionOn("The")["rule"], "secret");
  EXPECT_EQ(DecisionOn("words")["rule"], "secret");
  EXPECT_TRUE(endpoint.Saw("users-skill"));
  EXPECT_TRUE(endpoint.Saw("root:"));

  EXPECT_TRUE(InWorktree("one") && InWorktree("two"));
  std::vector<Json> prompts = Decisions("permission_prompt", "diff");
  ASSERT_THAT(prompts, SizeIs(2));
  for (Json& prompt : prompts) EXPECT_EQ(prompt["tool_call_seq"], DecisionOn("two")["seq"]);
  EXPECT_EQ(Records("tool_result").back()["failed"], true);
}

// Its hook for prompts also hears of calls that it goes on to allow, and not of paths.
TEST_F(Copilot, HasOnlyItsRealRefusalsRecordedInNativeMode) {
  endpoint.Follow(
      {OneByOne({kCopilotDriver.shell("echo harmless"), {"view", {{"path", "/etc/passwd"}}}})});
  const Finished run = RunHarness(kCopilotDriver, "harness.permissions = 'native'");
  ASSERT_EQ(run.exit_code, 0) << run;
  std::vector<Json> refusals = Records("decision");
  std::erase_if(refusals, [](const Json& record) { return Member(record, "layer") != "harness"; });
  ASSERT_THAT(refusals, SizeIs(1));
  EXPECT_EQ(refusals[0]["tool"], "view");
}

TEST_F(Copilot, DoesNotCarryItsBypassIntoAResumedRun) {
  endpoint.Follow({OneByOne({})});
  ASSERT_EQ(RunHarness(kCopilotDriver).exit_code, 0);
  endpoint.Follow({OneByOne({kCopilotDriver.shell("touch unapproved")})});
  Subprocess follow_up = RunCommand(kCopilotDriver, "harness.permissions = 'native'");
  follow_up.argv.insert(follow_up.argv.end(), {"--resume", "last"});
  const Finished run = Must(RunSubprocess(follow_up));
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(DecisionOn("unapproved")["layer"], "harness");
  EXPECT_FALSE(InWorktree("unapproved"));
}

}  // namespace
}  // namespace cordon::test
