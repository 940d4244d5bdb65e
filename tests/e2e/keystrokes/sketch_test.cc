// The terminal's mechanism, with a few lines of shell for a harness.

#include <gmock/gmock.h>

#include "support/workspace.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;
using testing::SizeIs;

constexpr std::string_view kSketchProfile = R"(
[harness]
name = "sketch"
program = "./sketch"
[harness.hook]
events = [
  { is = "start", when.event = "start" }, { is = "call", when.event = "call" },
  { is = "nothing", when.event = "done" },
]
tools.shell = { action = "shell", command = "command" }
[harness.terminal]
arguments = ["{{prompt}}"]
settle = "50ms"
prompts = [
  { tools = "shell", key = "y", screen = 'Run (?P<whole>.*)\? \(y/n\)' },
  { dialog = "trust", key = "t", screen = 'Trust this folder\?' },
]
endings = [{ when.event = "done", answer = "text" }]
)";

// Whatever is typed goes to the file `keys`.
constexpr std::string_view kSketchPrelude = R"(#!/bin/bash
stty -icanon -echo
hook() { echo "$1" | "$CORDON_HOOK" sketch; }
propose() { hook '{"event": "call", "tool_name": "shell", "tool_input": {"command": "'"$1"'"}}'; }
key() { read -rn1; printf %s "$REPLY" >>keys; }
finish() { hook '{"event": "done", "text": "'"$1"'"}'; }
ignore_keys() { while :; do key; done; }
: >keys
hook '{"event": "start"}'
)";

class Sketch : public Workspace {
 protected:
  Subprocess Command(std::string_view script, std::string_view toml = "") {
    Put(worktree / "sketch", fmt::format("{}{}\n", kSketchPrelude, script), 0755);
    return CordonCommand({"run", "-p", SaveProfile(kSketchProfile), "-p", SaveProfile(toml),
                          "--time", "5m", "the task"});
  }

  Finished Play(std::string_view script, std::string_view toml = "") {
    return Must(RunSubprocess(Command(script, toml)));
  }

  std::string Keys() const { return Get(worktree / "keys"); }

  // The decision that ended the run.
  Json ExpectStopped(const Finished& run) const {
    EXPECT_EQ(run.exit_code, 123) << run;
    Json cause = RunEnded()["cause"];
    EXPECT_EQ(cause["code"], "policy_stop");
    EXPECT_EQ(cause["control"], "terminal");
    return Records().at(cause["seq"].get<std::size_t>() - 1);
  }
};

TEST_F(Sketch, RecordsEachKeyBeforeItIsTyped) {
  Background run(Command(R"(
    printf 'Trust this folder?'; key; printf '\r\033[K'
    propose 'make all'; printf 'Run make all? (y/n)'; key; printf '\r\033[K'
    until [ -e go ]; do sleep 0.05; done
    finish "$1 on $(stty size) cells"; ignore_keys)",
                         "harness.terminal.settle = '500ms'"));
  ASSERT_TRUE(Eventually([&] { return Outside("cat keys").out == "ty"; })) << run.err();
  std::vector<Json> decisions = Records("decision");
  ASSERT_THAT(decisions, SizeIs(3));
  EXPECT_EQ(decisions[0]["tool"], "trust");
  EXPECT_EQ(decisions[0]["accepted_via"], "keystroke");
  EXPECT_EQ(decisions[2]["kind"], "permission_prompt");
  EXPECT_EQ(decisions[2]["tool_call_seq"], decisions[1]["seq"]);
  EXPECT_EQ(decisions[2]["keystroke"],
            Json({{"screen", "Run make all? (y/n)"}, {"key", "y"}, {"attempt", 1}}));

  Put(worktree / "go", "");
  const Finished finished = run.Wait();
  EXPECT_EQ(finished.exit_code, 0) << finished;
  EXPECT_EQ(finished.out, "the task on 200 160 cells\n");
  EXPECT_THAT(Cordon({"explain", "last", decisions[2]["seq"].dump()}).out, HasSubstr("(y/n)"));
  EXPECT_EQ(Cordon({"replay", "last"}).exit_code, 0);
}

TEST_F(Sketch, GivesUpAfterThreeKeys) {
  const Finished run = Play("propose ls; printf 'Run ls? (y/n)'; ignore_keys");
  EXPECT_THAT(Dump(ExpectStopped(run)["reason"]), HasSubstr("after 3 keys"));
  std::vector<Json> decisions = Records("decision");
  ASSERT_THAT(decisions, SizeIs(5));
  EXPECT_EQ(decisions[3]["keystroke"]["attempt"], 3);
  EXPECT_THAT(Keys(), testing::MatchesRegex("y{0,3}"));
}

TEST_F(Sketch, TypesNothingAtAPromptThatThePolicyRefuses) {
  const Finished run = Play("propose ls; printf 'Run ls? (y/n)'; ignore_keys", R"(
    [[rule]]
    id = "no-prompts"
    kind = "permission_prompt"
    verdict = "deny"
    reason = "Not that way.")");
  Json refusal = ExpectStopped(run);
  EXPECT_EQ(refusal["rule"], "no-prompts");
  EXPECT_EQ(refusal["keystroke"]["key"], "");
  EXPECT_EQ(Keys(), "");
}

TEST_F(Sketch, EndsAtAnUnknownScreenEvenIfAsksAreAccepted) {
  const Finished run = Play(R"(printf 'Run ls? (y/n)\033[6n\033[c'; ignore_keys)",
                            "harness.terminal.patience = '1s'\nask.mode = 'accept'");
  Json doubt = ExpectStopped(run);
  EXPECT_EQ(doubt["ask"]["outcome"], "unattended");
  EXPECT_EQ(doubt["keystroke"]["key"], "");
  EXPECT_EQ(Outside("cat keys").out, "");
}

TEST_F(Sketch, APersonCanChooseToWaitOrToEnd) {
  Background run(Command("printf 'Password: '; ignore_keys",
                         "harness.terminal.patience = '300ms'\nask.mode = 'wait'"));
  const auto next_ask = [&] {
    std::string listed;
    EXPECT_TRUE(Eventually([&] { return !(listed = Cordon({"asks", "--json"}).out).empty(); }));
    return Json::parse(listed);
  };
  Json ask = next_ask();
  ASSERT_TRUE(Eventually([&] {
    EXPECT_EQ(Cordon({"approve", ask["id"]}).exit_code, 0);
    ask = next_ask();
    return ask["input"]["screen"] == "Password:";
  }));
  EXPECT_EQ(Cordon({"reject", ask["id"]}).exit_code, 0);
  const Finished finished = run.Wait();
  EXPECT_EQ(ExpectStopped(finished)["ask"]["outcome"], "rejected");
  EXPECT_THAT(finished.err, HasSubstr("Password:"));
  EXPECT_EQ(Keys(), "");
}

TEST_F(Sketch, EndsAHarnessThatFloodsItsTerminalAndWillNotGo) {
  const Finished run = Play("trap '' TERM; finish early; exec base64 /dev/urandom",
                            "harness.terminal.patience = '5s'\ncontainment.grace = '200ms'");
  EXPECT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(run.out, "early\n");
}

TEST_F(Sketch, AHarnessThatExitsEarlyHasFailed) {
  const Finished run = Play(R"(printf '\033[31mNo licence\033[0m\n')");
  EXPECT_EQ(run.exit_code, 1);
  EXPECT_THAT(run.err, HasSubstr("before it had finished: No licence"));
}

TEST_F(Sketch, NativeModeIsRefused) {
  const Finished run = Play("", "harness.permissions = 'native'\nharness.with.native = {}");
  EXPECT_EQ(run.exit_code, 125);
  EXPECT_THAT(run.err, HasSubstr("headless"));
}

}  // namespace
}  // namespace cordon::test
