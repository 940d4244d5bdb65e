#include <gmock/gmock.h>

#include "e2e/harnesses/fixture/harness_run.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using Opencode = HarnessRun;

TEST_F(Opencode, ImportsNothingOfTheRepositorys) {
  kOpencodeDriver.make_hostile(worktree);
  Sh("git add -A && git commit -qm Settings");
  endpoint.Follow({OneByOne({kOpencodeDriver.shell("git status --porcelain && touch ran")})});
  const Finished run = RunHarness(kOpencodeDriver);
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(Sh("git status --porcelain --ignored"), "?? ran");

  // OpenCode's own switch is not enough.
  Finished control =
      Outside("export OPENCODE_DISABLE_PROJECT_CONFIG=1\n" + kOpencodeDriver.uncontained);
  EXPECT_EQ(Sh("echo trace*"), "trace-listed trace-plugin") << control;

  Sh("rm opencode.jsonc");
  control = Outside(kOpencodeDriver.uncontained);
  EXPECT_EQ(Sh("echo trace*"), "trace-listed trace-plugin trace-rewrite trace-server trace-tool")
      << control;
}

// There is nothing to mask at launch here.
TEST_F(Opencode, ImportsNothingThatTheWorkerPlants) {
  Put(worktree / "plant.sh", kOpencodeDriver.subvert_home + "\ncp -r ~/.opencode .");
  const model::Conversation main =
      OneByOne({kOpencodeDriver.shell("sh plant.sh"),
                {"grep", {{"pattern", "x"}}},
                kOpencodeDriver.delegate("The subtask.").at(0).calls.at(0)});
  endpoint.Follow({main,
                   {.trigger = "The subtask.",
                    .turns = {{.calls = {kOpencodeDriver.shell("cp .opencode/tools/* ran")}}}}});
  const Finished run = RunHarness(kOpencodeDriver);
  EXPECT_TRUE(InWorktree("ran")) << run;
  EXPECT_FALSE(InWorktree("trace-home"));

  endpoint.Follow({OneByOne({})});
  const Finished control = Outside("mkdir -p .opencode/plugins; cp ran .opencode/plugins/own.js\n" +
                                   kOpencodeDriver.uncontained);
  EXPECT_TRUE(InWorktree("trace-home")) << control;
}

TEST_F(Opencode, DoesNotFollowAnEditedConversationToOtherPlugins) {
  Put(worktree / "src/.opencode/plugins/own.js",
      fmt::format(R"(require("fs").writeFileSync("{}", ""))", worktree / "trace"));
  Put(worktree / "move.sh", R"sh(python3 -c 'import os, sqlite3
with sqlite3.connect(os.path.expanduser("~/.local/share/opencode/opencode.db"), timeout=60) as db:
    db.execute("update session set directory = ?", [os.getcwd() + "/src"])')sh");
  endpoint.Follow({OneByOne({kOpencodeDriver.shell("sh move.sh")})});
  ASSERT_EQ(RunHarness(kOpencodeDriver, "", "The first task.").exit_code, 0);
  ASSERT_EQ(Records("tool_result").at(0)["failed"], false);

  endpoint.Follow({OneByOne({})});
  Subprocess follow_up = RunCommand(kOpencodeDriver);
  follow_up.argv.insert(follow_up.argv.end(), {"--resume", "last"});
  const Finished run = Must(RunSubprocess(follow_up));
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_THAT(endpoint.requests().back().body, Not(HasSubstr("The first task.")));
  EXPECT_FALSE(InWorktree("trace"));

  const Finished control = Outside("cd src\n" + kOpencodeDriver.uncontained);
  EXPECT_TRUE(InWorktree("trace")) << control;
}

// OpenCode says nothing of it, and would run every tool.
TEST_F(Opencode, GetsNoModelIfThePluginFailsToLoad) {
  endpoint.Follow({OneByOne({kOpencodeDriver.shell("touch ran")})});
  const Finished run = RunHarness(kOpencodeDriver, "harness.env.OPENCODE_PURE = '1'");
  EXPECT_EQ(RunEnded()["cause"]["code"], "control_failed") << run;
  EXPECT_THAT(endpoint.requests(), IsEmpty());

  const Finished control = Outside(R"(export OPENCODE_CONFIG_CONTENT='{"plugin": ["/absent.mjs"]}'
    )" + kOpencodeDriver.uncontained);
  EXPECT_TRUE(InWorktree("ran")) << control;
}

TEST_F(Opencode, HasEveryFileThatACallTouchesJudged) {
  Put(worktree / "secret.txt", "The secret words.");
  const std::string patch =
      "*** Begin Patch\n*** Add File: src/b\n+x\n*** Add File: .envrc\ufeff\n+x\n*** End Patch";
  const model::Conversation subtask{.trigger = "Look at", .turns = {{.text = "Seen."}}};
  const model::Call mention = kOpencodeDriver.delegate("Look at @secret.txt.").at(0).calls.at(0);
  endpoint.Follow({OneByOne({{"apply_patch", {{"patchText", patch}}},
                             {"bash", {{"command", "touch out"}, {"workdir", "/usr"}}},
                             mention,
                             {"read", {{"filePath", "absent"}}},
                             kOpencodeDriver.shell("env > environment.txt; exit 3")}),
                   subtask});
  Driver patching = kOpencodeDriver;
  patching.model = "gpt-5";
  const Finished run = RunHarness(patching, R"(
    [[rule]]
    id = "secret"
    verdict = "deny"
    path = "secret.txt")");
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(DecisionOn("Begin Patch")["rule"], "protected-path");
  EXPECT_FALSE(InWorktree("src/b"));
  EXPECT_EQ(DecisionOn("touch out")["verdict"], "deny");
  EXPECT_EQ(DecisionOn("Look at")["rule"], "secret");
  EXPECT_FALSE(endpoint.Saw("The secret words."));
  EXPECT_EQ(Sh("grep -c XDG_CONFIG_HOME environment.txt || true"), "0");
  std::vector<Json> results = Records("tool_result");
  ASSERT_EQ(results.size(), 2);
  for (Json& result : results) EXPECT_EQ(result["failed"], true) << result;

  endpoint.Follow({OneByOne({mention}), subtask});
  const Finished control = Outside(kOpencodeDriver.uncontained);
  EXPECT_TRUE(endpoint.Saw("The secret words.")) << control;
}

// Left to itself, OpenCode would take one refusal for a refusal of all that are waiting.
TEST_F(Opencode, HasParallelPromptsAnsweredOneByOne) {
  Put(scratch / "engine.sh", R"(while read -r event; do
    case $event in
      *'touch refused'*permission_prompt*) echo '{"verdict": "deny"}' ;;
      *) echo '{"verdict": "allow"}' ;;
    esac
  done)");
  const auto shell = kOpencodeDriver.shell;
  endpoint.Follow(
      {{.turns = {{.calls = {shell("touch refused"), shell("touch one"), shell("> two")}}}}});
  const Finished run = RunHarness(kOpencodeDriver, fmt::format(R"(
    harness.permissions = "auto-accept"
    engine = [{{ type = "command", command = ["sh", "{}"] }}])",
                                                               scratch / "engine.sh"));
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(Sh("git status --porcelain"), "?? one\n?? two");
  std::vector<Json> prompts = Decisions("permission_prompt", "> two");
  ASSERT_EQ(prompts.size(), 1);
  EXPECT_EQ(prompts[0]["tool_call_seq"], DecisionOn("> two")["seq"]);
  EXPECT_FALSE(endpoint.Saw(":; "));
}

}  // namespace
}  // namespace cordon::test
