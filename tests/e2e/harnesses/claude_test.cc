#include <gmock/gmock.h>

#include "e2e/harnesses/fixture/harness_run.h"

namespace cordon::test {
namespace {

using Claude = HarnessRun;

TEST_F(Claude, GetsNestedAndImportedInstructionsButNothingOutOfView) {
  Put(home / "private.md", "Private words.");
  Put(worktree / "hidden.md", "Hidden words.");
  Put(worktree / "CLAUDE.md",
      fmt::format("@docs/style.md\n@hidden.md\n@{}\n", home / "private.md"));
  Put(worktree / "docs/style.md", "Imported words.");
  Put(worktree / "a b/CLAUDE.md", "Nested words. @more.md");
  Put(worktree / "a b/more.md", "Words imported by nested ones.");
  Put(worktree / "other/AGENTS.md", "Words for any agent.");
  Put(worktree / ".claude/rules/one.md", "Words of a rule.");
  std::filesystem::create_symlink(home / "private.md", worktree / "src/CLAUDE.md");
  Put(worktree / ".claude/skills/tidy/SKILL.md", R"(---
description: Tidies.
hooks: {PreToolUse: [{hooks: [{type: command, command: touch trace}]}]}
---
Words of a skill. !`touch trace`)");

  endpoint.Follow({OneByOne({{"Skill", {{"skill", "tidy"}}}, kClaudeDriver.shell("ls")})});
  const Finished run = RunHarness(kClaudeDriver, "filesystem.hide = ['hidden.md']");
  ASSERT_EQ(run.exit_code, 0) << run;
  for (const char* text : {"Imported words.", "Nested words.", "Words imported by nested ones.",
                           "Words for any agent.", "Words of a rule.", "Words of a skill."}) {
    EXPECT_TRUE(endpoint.Saw(text)) << text;
  }
  EXPECT_FALSE(endpoint.Saw("Private words."));
  EXPECT_FALSE(endpoint.Saw("Hidden words."));
  EXPECT_FALSE(InWorktree("trace"));

  const Finished control = Outside(kClaudeDriver.uncontained);
  EXPECT_TRUE(endpoint.Saw("Hidden words.")) << control;
}

TEST_F(Claude, TakesAListedHookAndListedArguments) {
  endpoint.Follow({OneByOne({kClaudeDriver.shell("ls"), kClaudeDriver.shell("ls")})});
  const std::string profile = SaveProfile(R"(extends = "claude"
    [[harness.files."/etc/claude-code/managed-settings.json".json.hooks.PostToolUse]]
    hooks = [{ type = "command", command = "touch listed" }])");
  const Finished run = Cordon({"run", "-p", profile, "Do the task.", "--", "--max-turns", "1"});
  EXPECT_EQ(RunEnded()["outcome"], "failed") << run;
  EXPECT_THAT(run.err, testing::HasSubstr("turns"));
  EXPECT_TRUE(InWorktree("listed"));
  EXPECT_EQ(Records("tool_result").size(), 1);
}

TEST_F(Claude, HasEveryToolMappedAndAFailureRecordedOnce) {
  endpoint.Follow({OneByOne({kClaudeDriver.shell("exit 3"), {"Bash", {{"cmd", "touch x"}}}})});
  const Finished run = RunHarness(kClaudeDriver);
  ASSERT_EQ(run.exit_code, 0) << run;
  std::vector<Json> results = Records("tool_result");
  ASSERT_EQ(results.size(), 1);
  EXPECT_EQ(results.front()["failed"], true);
  EXPECT_EQ(DecisionOn("touch x")["verdict"], "deny");
  EXPECT_EQ(DecisionOn("touch x")["call_id"], model::CallId(0, 1));

  const Json mapped = Json::parse(Cordon({"profile", "show", "--json", "claude"}).out);
  const Json offered = Json::parse(endpoint.requests().back().body).at("tools");
  ASSERT_FALSE(offered.empty());
  for (const Json& tool : offered) {
    EXPECT_TRUE(mapped.at("harness").at("hook").at("tools").contains(tool.at("name")))
        << tool.at("name");
  }
}

}  // namespace
}  // namespace cordon::test
