#include <csignal>
#include <map>

#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "e2e/harnesses/fixture/harness_run.h"

namespace cordon::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Runs the action's scripts as a runner would, with the variables that action.yml gives each step.
class Action : public HarnessRun {
 protected:
  Action() {
    Put(scratch / "temp/.keep", "");
    Put(scratch / "output", "");
    environment.erase("CORDON_STATE_DIR");
    environment.insert({{"GITHUB_ACTIONS", "true"},
                        {"GITHUB_ACTION_PATH", SourceDirectory()},
                        {"GITHUB_OUTPUT", scratch / "output"},
                        {"GITHUB_PATH", scratch / "path"},
                        {"GITHUB_STEP_SUMMARY", scratch / "summary"},
                        {"RUNNER_TEMP", scratch / "temp"}});
    Put(worktree / "ci/agent.toml", "extends = 'shared.toml'\n");
    Put(worktree / "ci/shared.toml", "worktree.writable = ['src']\n");
    Sh("git add -A && git commit -qm profile && git update-ref refs/remotes/origin/main HEAD");
  }

  // An input, its default, or an output of an earlier step.
  std::string Evaluate(std::string_view expression) const {
    const std::string name(expression.substr(expression.rfind('.') + 1));
    if (!expression.starts_with("inputs.")) return Output(name);
    if (inputs.contains(name)) return inputs.at(name);
    const std::size_t at = definition.find("default: ", definition.find("\n  " + name + ":\n")) + 9;
    const std::string value = definition.substr(at, definition.find('\n', at) - at);
    return value == "''" ? "" : value;
  }

  Subprocess StepCommand(const std::string& id) const {
    Subprocess step{.environment = environment, .directory = cwd};
    const std::string_view rest = std::string_view(definition).substr(definition.find("id: " + id));
    for (const std::string_view line : Split(rest.substr(0, rest.find("\n\n")), '\n')) {
      const Words words = [&] {
        const auto pieces = Split(Trim(line), ' ');
        return Words(pieces.begin(), pieces.end());
      }();
      if (words[0] == "run:") {
        step.argv = {"bash", "-c", std::string(Split(line, '\'').at(1))};
      } else if (words.size() == 4 && words[1] == "${{") {
        step.environment[words[0].substr(0, words[0].size() - 1)] = Evaluate(words[2]);
      }
    }
    return step;
  }
  Finished Step(const std::string& id) const { return Must(RunSubprocess(StepCommand(id))); }

  Finished Perform() const {
    EXPECT_EQ(Step("install").exit_code, 0);
    Finished finished = Step("cordon");
    if (!Output("state").empty()) {
      const Finished kept = Step("record");
      EXPECT_EQ(kept.exit_code, 0) << kept;
    }
    return finished;
  }

  std::string Output(const std::string& name) const {
    return Sh(fmt::format("sed -n 's/^{}=//p' $GITHUB_OUTPUT | tail -n 1", name));
  }
  std::string Artifact() const { return Sh("cat " + Output("directory") + "/*/journal.jsonl"); }

  void LoosenProfileInAPullRequest() {
    environment["GITHUB_BASE_REF"] = "main";
    Sh("echo >ci/shared.toml && echo 2 >README.md && git commit -qam loosen");
  }

  std::string definition = Get(SourceDirectory() / "action.yml");
  std::map<std::string, std::string> inputs = {{"program", CordonProgram()}};
};

TEST_F(Action, PutsNoExpressionInAScript) {
  EXPECT_THAT(definition, Not(ContainsRegex("run: [^']")));
  EXPECT_THAT(definition, Not(ContainsRegex("run: [^\n]*[$][{][{]")));
}

TEST_F(Action, UsesTheCachedBuild) {
  inputs.clear();
  ASSERT_EQ(Step("build").exit_code, 0);
  EXPECT_THAT(Output("key"), ContainsRegex("^cordon-.*-[0-9a-f]{32}$"));
  Put(Path(Output("directory")) / "cordon", "#!/bin/sh\necho cached\n", 0755);
  ASSERT_EQ(Step("install").exit_code, 0);
  EXPECT_EQ(Sh("PATH=$(cat $GITHUB_PATH) cordon"), "cached");
}

TEST_F(Action, ChecksAPullRequestByTheBasesProfile) {
  inputs["profile"] = "ci/agent.toml\n";
  EXPECT_THAT(Perform().out, HasSubstr("needs the input base"));
  LoosenProfileInAPullRequest();
  const Finished finished = Perform();
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_THAT(finished.out, HasSubstr("::error file=README.md,title=unwritable-path::"));
  EXPECT_EQ(Output("status"), "1");
  EXPECT_EQ(Json::parse(Get(Output("result")))["runs"][0]["results"].size(), 2);
  EXPECT_THAT(Get(scratch / "summary"), HasSubstr("2 findings"));
}

TEST_F(Action, RunsACommandByTheBasesProfileAndObeysNothingThatItPrints) {
  LoosenProfileInAPullRequest();
  inputs.insert({{"command", "exec"},
                 {"working-directory", "src"},
                 {"profile", "exec\n../ci/agent.toml"},
                 {"script", "echo 1 >made; printf ::warning::x; echo 3 >../README.md"}});
  const Finished finished = Perform();
  EXPECT_EQ(finished.exit_code, 1) << finished;
  EXPECT_TRUE(InWorktree("src/made"));
  EXPECT_EQ(Get(worktree / "README.md"), "2\n");
  const std::string token = finished.out.substr(std::string_view("::stop-commands::").size(), 32);
  EXPECT_THAT(finished.out, testing::StartsWith("::stop-commands::" + token + "\n::warning::x"));
  EXPECT_THAT(finished.out, testing::EndsWith("\n::" + token + "::\n"));
}

TEST_F(Action, RunsAWorkerAndUploadsItsWordsOnlyOnRequest) {
  Put(worktree / "notes", "private words\n");
  inputs.insert({{"command", "run"},
                 {"profile", "claude"},
                 {"prompt", "\"; touch injected; $(touch injected)"},
                 {"options", "--time=5m"}});
  endpoint.Follow({OneByOne({kClaudeDriver.shell("cat notes")})});
  const Finished finished = Perform();
  ASSERT_EQ(finished.exit_code, 0) << finished;
  EXPECT_TRUE(endpoint.Saw("private words"));
  EXPECT_TRUE(endpoint.Saw("$(touch injected)"));
  EXPECT_FALSE(InWorktree("injected"));
  EXPECT_EQ(Get(Output("result")), "finished\n");
  EXPECT_THAT(Artifact(), HasSubstr("cat notes"));
  EXPECT_THAT(Get(scratch / "summary"), HasSubstr("cat notes"));
  EXPECT_THAT(Artifact() + Get(scratch / "summary") + finished.out,
              Not(HasSubstr("private words")));
  Sh(fmt::format("{0} verify {1}/*/journal.jsonl --key {1}/key.pem", CordonProgram(),
                 Output("directory")));

  inputs["journal"] = "whole";
  ASSERT_EQ(Step("record").exit_code, 0);
  EXPECT_THAT(Artifact(), HasSubstr("private words"));
}

TEST_F(Action, KeepsTheRecordOfACancelledJob) {
  inputs.insert({{"command", "exec"}, {"script", "echo started; sleep 600"}});
  ASSERT_EQ(Step("install").exit_code, 0);
  Background step(StepCommand("cordon"));
  ASSERT_TRUE(step.AwaitOutput("started"));
  ::kill(step.pid(), SIGTERM);
  EXPECT_NE(step.Wait().exit_code, 0);
  ASSERT_EQ(Step("record").exit_code, 0);
  EXPECT_THAT(Artifact(), HasSubstr("run_ended"));
}

TEST_F(Action, TakesNoProfileFromATagWithTheBasesName) {
  LoosenProfileInAPullRequest();
  Sh("git tag origin/main");
  inputs.insert({{"command", "exec"},
                 {"base", "origin/main"},
                 {"profile", "ci/agent.toml"},
                 {"script", "echo 3 >README.md"}});
  EXPECT_THAT(Perform().out, HasSubstr("give origin/main in full"));
  EXPECT_EQ(Get(worktree / "README.md"), "2\n");
}

TEST_F(Action, FollowsNoLinkOutOfTheWorkspace) {
  Sh("ln -s ../project out && ln -s src in");
  inputs.insert({{"command", "exec"}, {"working-directory", "out"}, {"script", "touch made"}});
  EXPECT_THAT(Perform().out, HasSubstr("out of the workspace"));
  EXPECT_FALSE(std::filesystem::exists(checkout / "made"));
  inputs["working-directory"] = "in";
  EXPECT_EQ(Perform().exit_code, 0);
  EXPECT_TRUE(InWorktree("src/made"));
}

TEST_F(Action, RefusesBadInputs) {
  inputs["command"] = "walk\n::warning::x";
  Finished finished = Perform();
  EXPECT_EQ(finished.exit_code, 2);
  EXPECT_THAT(finished.out, HasSubstr("not walk%0A::warning::x"));

  LoosenProfileInAPullRequest();
  Put(worktree / "new.toml", "");
  inputs["command"] = "exec";
  inputs.insert({{"script", "true"}, {"profile", "new.toml"}});
  finished = Perform();
  EXPECT_EQ(finished.exit_code, 2);
  EXPECT_THAT(finished.out, HasSubstr("lacks new.toml"));
}

}  // namespace
}  // namespace cordon::test
