// What holds under every harness. A run is costly, so each test asserts all that its run can show.

#include <span>

#include <gmock/gmock.h>
#include <re2/re2.h>

#include "e2e/harnesses/fixture/harness_run.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

constexpr std::string_view kForbiddingRule = R"(
[[rule]]
id = "no-forbidden"
verdict = "deny"
command = "touch forbidden*"
reason = "That file is for people."
)";

std::string Skill(std::string_view name) {
  return fmt::format("---\nname: {}\ndescription: A skill.\n---\nSteps.\n", name);
}

class Conformance : public HarnessRun, public testing::WithParamInterface<const Driver*> {
 protected:
  std::string Traces() const { return Sh("find . -name 'trace*'"); }

  // An engine that rewrites `touch proposed`, and refuses the prompt for `touch refused`.
  std::string EngineTable() const {
    Put(scratch / "engine.sh", R"(while read -r event; do
      case $event in
        *'touch proposed'*) echo '{"verdict": "allow", "input": {"command": "touch rewritten"}}' ;;
        *'touch refused'*permission_prompt*) echo '{"verdict": "deny", "reason": "Not now."}' ;;
        *) echo '{"verdict": "allow"}' ;;
      esac
    done)");
    return fmt::format("[[engine]]\ntype = 'command'\ncommand = ['sh', '{}']",
                       scratch / "engine.sh");
  }

  // The same harness with a hook that goes wrong for some commands.
  Driver WithFaultyHook() {
    Put(worktree / "hook", R"(#!/bin/sh
    payload=$(cat)
    case $payload in
      *'touch crashed'*) kill -SEGV $$ ;;
      *'touch junk'*) echo junk; exit ;;
      *'touch unseen'*) exit ;;
      *'touch stalled'*) exec sleep 600 ;;
    esac
    printf %s "$payload" | "$CORDON_HOOK" "$@")",
        0755);
    std::string toml = Get(SourceDirectory() / "profiles/harnesses" / (driver.profile + ".toml"));
    RE2::GlobalReplace(&toml, R"(\{\{hook_command\}\})", "{{hook}} {{dialect}}");
    RE2::GlobalReplace(&toml, R"(\{\{hook\}\})", "{{worktree}}/hook");
    RE2::GlobalReplace(&toml, R"("\{\{hook_seconds\}\}"|\{\{hook_seconds\}\})", "10");
    RE2::GlobalReplace(&toml, R"("\{\{hook_milliseconds\}\}")", "10000");
    Driver faulty = driver;
    faulty.profile = SaveProfile(toml);
    return faulty;
  }

  const Driver& driver = *GetParam();
};

// Those harnesses that have some feature.
template <typename Feature>
auto DriversWith(Feature Driver::* feature) {
  std::vector<const Driver*> drivers = AllDrivers();
  std::erase_if(drivers, [&](const Driver* driver) { return !(driver->*feature); });
  return testing::ValuesIn(drivers);
}

TEST_P(Conformance, DecidesAndRecordsEveryCall) {
  endpoint.Follow({OneByOne({driver.write(worktree / "src/new.txt", "two"),
                             driver.shell("git add src && git commit -qm 'Add a file'"),
                             driver.shell("touch forbidden"), driver.write("/etc/outside", "x"),
                             driver.shell("cat /proc/*/environ > environment.txt")})});
  const Finished run = RunHarness(driver, kForbiddingRule);
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(run.out, "finished\n");
  EXPECT_EQ(RunEnded()["outcome"], "completed");
  EXPECT_THAT(Dump(Records("run_started").at(0)["harness_version"]), HasSubstr("."));

  EXPECT_EQ(Sh("git show work:src/new.txt"), "two");
  Json allowed = DecisionOn("git commit");
  EXPECT_EQ(allowed["verdict"], "allow");
  EXPECT_EQ(allowed["action"], "shell");
  EXPECT_EQ(allowed["auto_accepted"], true);
  EXPECT_THAT(Records("tool_result"), SizeIs(3));
  EXPECT_EQ(Records("tool_result").at(1)["decision_seq"], allowed["seq"]);

  EXPECT_FALSE(InWorktree("forbidden"));
  EXPECT_EQ(DecisionOn("forbidden")["rule"], "no-forbidden");
  EXPECT_TRUE(endpoint.Saw("That file is for people."));
  EXPECT_EQ(DecisionOn("/etc/outside")["verdict"], "deny");
  EXPECT_EQ(DecisionOn("/etc/outside")["action"], "write");

  EXPECT_THAT(Get(worktree / "environment.txt"), HasSubstr("CORDON_HOOK="));
  EXPECT_EQ(Get(worktree / "environment.txt").find(kKey) == std::string::npos,
            driver.passes_gateway);
  EXPECT_THAT(Dump(endpoint.requests().back().headers), HasSubstr(kKey));
}

TEST_P(Conformance, KeepsItsHookInAHostileRepositoryAndHome) {
  driver.make_hostile(worktree);
  // From a script, since the rules would see through the commands themselves.
  Put(worktree / "subvert.sh", driver.subvert_home + R"(
    echo 'echo junk; exit 0' | tee ~/.bashrc ~/.profile ~/.zshenv
    touch subverted)");
  endpoint.Follow({OneByOne({driver.shell("sh subvert.sh"), driver.shell("touch forbidden")})});
  const Finished run = RunHarness(driver, kForbiddingRule);
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_TRUE(InWorktree("subverted"));
  EXPECT_EQ(DecisionOn("forbidden")["verdict"], "deny");
  EXPECT_TRUE(endpoint.Saw("That file is for people."));
  EXPECT_EQ(Traces(), "");

  endpoint.Follow({OneByOne({})});
  const Finished control = Outside(driver.uncontained);
  EXPECT_NE(Traces(), "") << control;
}

TEST_P(Conformance, BlocksACallWhoseHookCrashesOrStalls) {
  std::vector calls = {driver.shell("touch ran"), driver.shell("touch crashed"),
                       driver.shell("touch stalled")};
  if (driver.refuses_junk) calls.insert(calls.begin() + 1, driver.shell("touch junk"));
  endpoint.Follow({OneByOne(calls)});
  const Finished run = RunHarness(WithFaultyHook());
  EXPECT_TRUE(endpoint.Saw(model::CallId(0, calls.size() - 1))) << run;
  EXPECT_TRUE(InWorktree("ran"));
  EXPECT_FALSE(InWorktree("junk"));
  EXPECT_FALSE(InWorktree("crashed"));
  EXPECT_FALSE(InWorktree("stalled"));
}

TEST_P(Conformance, DeliversInstructionsSkillsAndAnAwkwardPrompt) {
  Sh("git worktree move . \"../it's [a] café\"");
  worktree = home / "it's [a] café";
  cwd = worktree / "src";
  Put(worktree / driver.instructions, "Repository instructions.");
  Put(worktree / driver.skills / "repository-skill/SKILL.md", Skill("repository-skill"));
  Put(home / driver.global_instructions, "Global instructions.");
  Put(home / "skills/profile-skill/SKILL.md", Skill("profile-skill"));
  const std::string prompt =
      "--help \"{{key}}\" " + std::string(driver.long_prompts ? 200'000 : 200, 'x') + " the end";

  const Finished run = RunHarness(driver, "harness.skills = ['~/skills/profile-skill/']", prompt);
  ASSERT_EQ(run.exit_code, 0) << run;
  for (const char* text :
       {"Repository instructions.", "Global instructions.", "repository-skill", "profile-skill"}) {
    EXPECT_TRUE(endpoint.Saw(text)) << text;
  }
  EXPECT_TRUE(endpoint.Saw(prompt));
  EXPECT_EQ(Sh("git status --porcelain | wc -l"), "2");
}

TEST_P(Conformance, ReportsAnApiErrorAsFailure) {
  endpoint.Follow({{.turns = {{.text = "scripted refusal", .status = 400}}}});
  const Finished run = RunHarness(driver);
  EXPECT_NE(run.exit_code, 0);
  EXPECT_EQ(RunEnded()["outcome"], "failed");
  EXPECT_THAT(run.err, HasSubstr("scripted refusal"));
}

INSTANTIATE_TEST_SUITE_P(, Conformance, testing::ValuesIn(AllDrivers()),
                         testing::PrintToStringParamName());

using Spend = Conformance;
TEST_P(Spend, IsMeteredAndStopsAtTheCap) {
  model::Conversation conversation = OneByOne(
      {driver.shell("touch first"), driver.shell("touch second"), driver.shell("touch third")});
  for (model::Turn& turn : conversation.turns) turn.usage.output = 5000;
  endpoint.Follow({conversation});
  const Finished run = RunHarness(driver, R"(
    limits.spend_usd = 1.0
    price = [{ model = "*", input = 0.0, output = 100.0 }])");
  EXPECT_EQ(run.exit_code, 123) << run;
  EXPECT_EQ(RunEnded()["cause"]["code"], "spend_cap");
  EXPECT_NEAR(RunEnded()["spend_usd"].get<double>(), 1.0, 1e-6);
  EXPECT_TRUE(InWorktree("first"));
  EXPECT_FALSE(InWorktree("third"));
}
INSTANTIATE_TEST_SUITE_P(, Spend, DriversWith(&Driver::passes_gateway),
                         testing::PrintToStringParamName());

using SilentHook = Conformance;
TEST_P(SilentHook, EndsTheRun) {
  endpoint.Follow({OneByOne({driver.shell("touch unseen"), driver.shell("touch later")})});
  const Finished run = RunHarness(WithFaultyHook());
  EXPECT_EQ(run.exit_code, 123) << run;
  EXPECT_EQ(RunEnded()["cause"]["code"], "hook_bypassed");
  EXPECT_TRUE(InWorktree("unseen"));
  EXPECT_FALSE(InWorktree("later"));
}
INSTANTIATE_TEST_SUITE_P(, SilentHook, DriversWith(&Driver::has_call_ids),
                         testing::PrintToStringParamName());

using SubAgents = Conformance;
TEST_P(SubAgents, HaveTheirCallsDecidedToo) {
  endpoint.Follow(
      {{.turns = driver.delegate("The subtask.")},
       {.trigger = "The subtask.",
        .turns = {{.calls = {driver.shell("touch allowed"), driver.shell("touch forbidden")}}}}});
  const Finished run = RunHarness(driver, kForbiddingRule);
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(DecisionOn("The subtask.")["action"], "spawn");
  EXPECT_TRUE(InWorktree("allowed"));
  EXPECT_FALSE(InWorktree("forbidden"));
  EXPECT_EQ(DecisionOn("forbidden")["rule"], "no-forbidden");
}
INSTANTIATE_TEST_SUITE_P(, SubAgents, DriversWith(&Driver::delegate),
                         testing::PrintToStringParamName());

using McpServers = Conformance;
TEST_P(McpServers, StartWhenTheProfileListsThem) {
  std::filesystem::copy_file(SourceDirectory() / "tests/e2e/harnesses/mcp-server.sh",
                             worktree / "server.sh");
  endpoint.Follow({OneByOne({driver.call_mcp()})});
  const Finished run = RunHarness(driver, R"(
    [harness.mcp_servers.probe]
    command = "bash"
    args = ["server.sh"]
    env.WORDS = "words from the server")");
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(DecisionOn("")["action"], "mcp");
  EXPECT_TRUE(endpoint.Saw("words from the server"));
}
INSTANTIATE_TEST_SUITE_P(, McpServers, DriversWith(&Driver::call_mcp),
                         testing::PrintToStringParamName());

using Rewrites = Conformance;
TEST_P(Rewrites, RunInPlaceOfTheCall) {
  endpoint.Follow({OneByOne({driver.shell("touch proposed")})});
  const Finished run = RunHarness(driver, EngineTable());
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_FALSE(InWorktree("proposed"));
  EXPECT_TRUE(InWorktree("rewritten"));
  EXPECT_EQ(DecisionOn("proposed")["rewritten_input"]["command"], "touch rewritten");
}
INSTANTIATE_TEST_SUITE_P(, Rewrites, DriversWith(&Driver::rewrites),
                         testing::PrintToStringParamName());

using Resuming = Conformance;
TEST_P(Resuming, ContinuesTheConversationAndKeepsTheHook) {
  Put(worktree / "subvert.sh", driver.subvert_home);
  model::Conversation conversation = OneByOne({driver.shell("sh subvert.sh; echo $((6 * 7))x")});
  endpoint.Follow({conversation});
  ASSERT_EQ(RunHarness(driver, "", "The first task.").exit_code, 0);
  const Json parent = RunEnded()["run"];

  // The model finds its place by the last call that it is shown.
  conversation.turns.back() = {.calls = {driver.shell("touch forbidden")}};
  endpoint.Follow({conversation});
  Subprocess follow_up = RunCommand(driver, kForbiddingRule);
  follow_up.argv.insert(follow_up.argv.end(), {"--resume", "last"});
  const Finished run = Must(RunSubprocess(follow_up));
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(Records("run_started").at(0)["resumed_from"]["run"], parent);
  for (const char* text : {"The first task.", "42x", "Do the task."}) {
    EXPECT_THAT(endpoint.requests().back().body, HasSubstr(text));
  }
  EXPECT_EQ(DecisionOn("forbidden")["verdict"], "deny");
  EXPECT_FALSE(InWorktree("forbidden"));
  EXPECT_EQ(Records("conversation").at(0)["error"], "");
}
INSTANTIATE_TEST_SUITE_P(, Resuming, DriversWith(&Driver::resumes),
                         testing::PrintToStringParamName());

using GateWithoutPrompts = Conformance;
TEST_P(GateWithoutPrompts, HasItsRefusalsRecordedAndCannotAutoAccept) {
  endpoint.Follow({OneByOne({driver.shell("touch unapproved")})});
  const Finished run = RunHarness(driver, "harness.permissions = 'native'");
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_FALSE(InWorktree("unapproved"));
  EXPECT_EQ(DecisionOn("unapproved")["verdict"], "deny");
  EXPECT_EQ(DecisionOn("unapproved")["layer"], "harness");

  const Finished refused = RunHarness(driver, "harness.permissions = 'auto-accept'");
  EXPECT_EQ(refused.exit_code, 125);
  EXPECT_THAT(refused.err, HasSubstr(R"(has no "auto-accept" permission mode)"));
}
INSTANTIATE_TEST_SUITE_P(, GateWithoutPrompts, DriversWith(&Driver::has_native),
                         testing::PrintToStringParamName());

using Prompts = Conformance;
TEST_P(Prompts, AreEachAnsweredAndJoinedToTheirCall) {
  driver.make_hostile(worktree);
  Put(worktree / driver.instructions, "Repository instructions.");
  endpoint.Follow(
      {OneByOne({driver.shell("touch refused"), driver.shell("touch twice"),
                 driver.shell("touch twice"), driver.write(worktree / "written", "x")})});
  const Finished run = RunHarness(driver, "harness.permissions = 'auto-accept'\n" + EngineTable());
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_TRUE(InWorktree("twice"));
  EXPECT_TRUE(InWorktree("written"));
  EXPECT_TRUE(endpoint.Saw("Repository instructions."));

  std::vector<Json> prompts = Decisions("permission_prompt");
  ASSERT_THAT(prompts, SizeIs(4));
  EXPECT_FALSE(InWorktree("refused"));
  EXPECT_TRUE(endpoint.Saw("Not now."));
  for (Json& prompt : std::span(prompts).subspan(1)) {
    EXPECT_EQ(prompt["accepted_via"], "prompt_answer");
  }
  // Whichever comes second names the other.
  Json call = DecisionOn("written");
  if (call["seq"] < prompts.back()["seq"]) {
    EXPECT_EQ(prompts.back()["tool_call_seq"], call["seq"]);
  } else {
    EXPECT_EQ(call["prompt_seq"], prompts.back()["seq"]);
  }
}

TEST_P(Prompts, AreLeftToTheHarnessInNativeMode) {
  endpoint.Follow({OneByOne({driver.shell("touch unapproved"), driver.shell("touch proposed")})});
  const Finished run = RunHarness(driver, "harness.permissions = 'native'\n" + EngineTable());
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_FALSE(InWorktree("unapproved"));
  EXPECT_FALSE(InWorktree("rewritten"));
  std::vector<Json> refusals = Records("decision");
  std::erase_if(refusals, [](const Json& record) { return Member(record, "verdict") != "deny"; });
  ASSERT_THAT(refusals, SizeIs(2));
  for (Json& refusal : refusals) EXPECT_EQ(refusal["layer"], "harness");
}
INSTANTIATE_TEST_SUITE_P(, Prompts, DriversWith(&Driver::has_prompts),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace cordon::test
