#include "cordon/policy/examples.h"
#include "cordon/profile/shipped.h"
#include "deciding.h"

namespace cordon::policy {
namespace {

using Remembering = Deciding;
using Presets = Deciding;

Call Prompt(Call call) {
  call.kind = Kind::kPermissionPrompt;
  return call;
}

TEST_F(Remembering, RulesSetIncrementAppendAndDelete) {
  Use(R"(rule = [
    {command = "make test", set.tested = true, increment.runs = 2, append.log = "test"},
    {action = "write", delete = "tested"},
    {id = "untested", verdict = "deny", command = "git commit*", state.tested = false}])");
  EXPECT_EQ(Ruling(Bash("git commit")), "deny:untested");
  EXPECT_EQ(last.relied_on, Json({{"tested", nullptr}}));
  EXPECT_EQ(Ruling(Bash("make test")), "allow");
  EXPECT_EQ(Ruling(Bash("git commit")), "allow");
  EXPECT_EQ(Ruling(Write("a")), "allow");
  EXPECT_EQ(Ruling(Bash("make test > /etc/x")), "deny:outside-worktree");
  EXPECT_EQ(state, Json({{"runs", 2}, {"log", {"test"}}}));
}

TEST_F(Remembering, AResultCanStopTheRun) {
  Use("rule = [{on = 'result', output = '*LEAK*', verdict = 'deny', stop = true}]");
  Observe({.output = {{"stdout", "fine"}}});
  EXPECT_EQ(last.deciding.stop, Stop::kNone);
  Observe({.output = {{"stdout", "a\nLEAK\n"}}});
  EXPECT_EQ(last.deciding.stop, Stop::kPolicy);
}

TEST_F(Remembering, TheToolCallLimitCountsEachCallOnce) {
  Use("limits.tool_calls = 2\nrule = [{verdict = 'deny', command = 'no'}]");
  EXPECT_EQ(Ruling(Write("/etc/x")), "deny:outside-worktree");
  EXPECT_EQ(Ruling(Bash("ls")), "allow");
  EXPECT_EQ(Ruling(Prompt(Bash("ls"))), "allow");
  EXPECT_EQ(Ruling(Bash("no")), "deny:tool-call-limit");
  EXPECT_EQ(last.deciding.stop, Stop::kToolCallLimit);
}

TEST_F(Remembering, StateIsBoundedAndCordonsOwnIsSafe) {
  Use("limits.tool_calls = 100000");
  const auto engine = [](StateChange change) {
    return std::vector<Opinion>{
        {.verdict = Verdict::kAllow, .layer = Layer::kEngine, .changes = {std::move(change)}}};
  };
  const Event call;
  for (int i = 0; i < 300; ++i) Ruling(call, engine({Operation::kAppend, "list", i}));
  EXPECT_EQ(state["list"].size(), profile::kMaxWindow);
  EXPECT_EQ(state["list"].back(), 299);
  Ruling(call, engine({Operation::kSet, "cordon.tool_calls", 0}));
  EXPECT_EQ(state["cordon.tool_calls"], 301);
  EXPECT_EQ(Ruling(call, engine({Operation::kSet, "big", std::string(5000, 'x')})),
            "deny:state-limit");
  for (int i = 0; i < 1100; ++i) Ruling(call, engine({Operation::kSet, std::to_string(i), 1}));
  EXPECT_EQ(last.deciding.rule, "state-limit");
  EXPECT_EQ(state.size(), kMaxStateKeys);
}

TEST_F(Presets, EveryShippedRuleHasExamplesAndPassesThem) {
  for (const profile::Listing& listing : test::Must(profile::ListShipped())) {
    const auto loaded = test::Must(profile::Load({.names = {listing.name}}, {}));
    for (const profile::Rule& rule : loaded.policy.rules) {
      EXPECT_FALSE(rule.examples.empty()) << rule.id;
      const bool stateful = rule.repeats > 0 || !rule.state.empty();
      EXPECT_TRUE(!stateful || listing.role == profile::Role::kPreset) << listing.name;
    }
    for (const Trial& trial : test::Must(TryExamples(loaded))) {
      EXPECT_TRUE(trial.passed()) << trial.source << ": " << trial.example;
    }
  }
}

TEST_F(Presets, Loops) {
  Use("extends = 'loop-detection'");
  for (const char* line : {"make", "ls", "make"}) {
    EXPECT_EQ(Ruling(Bash(line)), "allow");
    EXPECT_EQ(Ruling(Prompt(Bash(line))), "allow");
  }
  EXPECT_EQ(Ruling(Bash("make")), "ask:loop");
  for (int i = 0; i < 8; ++i) Ruling(Bash(fmt::format("ls {}", i)));
  EXPECT_EQ(Ruling(Bash("make")), "allow");
}

TEST_F(Presets, Failures) {
  Use("extends = 'failure-detection'");
  for (const bool failed : {true, true, false, true, true, true, true}) Observe({.failed = failed});
  EXPECT_EQ(Ruling(Bash("make")), "allow");
  Observe({.failed = true});
  EXPECT_EQ(Ruling(Bash("make")), "ask:repeated-failure");
  EXPECT_EQ(Ruling(Bash("make")), "allow");
}

TEST_F(Presets, Subagents) {
  Use("extends = 'subagent-limit'");
  const Call spawn{.tool = "Agent", .action = Action::kSpawn};
  for (int i = 0; i < 5; ++i) {
    EXPECT_EQ(Ruling(spawn), "allow");
    EXPECT_EQ(Ruling(Prompt(spawn)), "allow");
  }
  EXPECT_EQ(Ruling(spawn), "deny:subagent-limit");
}

TEST_F(Presets, Risk) {
  Use("extends = 'risk-score'");
  EXPECT_EQ(Ruling(Read(".env")), "allow");
  EXPECT_EQ(Ruling(Fetch("https://example.com")), "allow");
  EXPECT_EQ(Ruling(Fetch("https://example.com")), "allow");
  EXPECT_EQ(Ruling(Bash("make")), "ask:risk-gate");
  EXPECT_EQ(Ruling(Read("README")), "allow");
}

TEST_F(Presets, Skills) {
  Use("extends = 'blocked-skills'\npolicy.lists.blocked_skills = ['deploy']");
  const auto skill = [](const char* name) {
    return Call{.tool = "Skill", .input = {{"skill", name}}};
  };
  for (const char* name : {"deploy", "/Deploy now", "ops:deploy"}) {
    EXPECT_EQ(Ruling(skill(name)), "deny:blocked-skill") << name;
  }
  EXPECT_EQ(Ruling(skill("deploy-docs")), "allow");
  EXPECT_EQ(Ruling(Bash("cat ~/.codex/skills/deploy/SKILL.md")), "deny:blocked-skill-file");
  EXPECT_EQ(Ruling(Bash("rm -r old/skills")), "deny:blocked-skill-file");
}

TEST_F(Presets, GitAllowLists) {
  Use(R"(extends = "git-allowlist"
[policy.lists]
push_remotes = ["origin"]
push_branches = ["work/*"]
repositories = ["https://git.example/team/*"])");
  for (const char* line : {"git push -u origin work/a", "git -C lib push origin HEAD:work/a work/b",
                           "git clone --depth 1 https://git.example/team/lib lib", "git fetch"}) {
    EXPECT_EQ(Ruling(Bash(line)), "allow") << line << ": " << last.deciding.rule;
  }
  for (const char* line :
       {"git push", "git push origin main", "git push origin work/a main",
        "git push origin work/a:main", "git push fork work/a", "git push origin $B",
        "git remote set-url origin https://git.example/other/lib",
        "git clone https://bad.example/x https://git.example/team/lib"}) {
    EXPECT_THAT(Ruling(Bash(line)), testing::StartsWith("deny:")) << line;
  }
}

}  // namespace
}  // namespace cordon::policy
