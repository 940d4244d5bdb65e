#include "supervised.h"

namespace cordon::test {
namespace {

class Launching : public Supervised {
 protected:
  void ExpectRefusal(const Words& arguments, std::string_view cause) const {
    const Finished finished = Cordon(arguments);
    EXPECT_EQ(finished.exit_code, 125) << finished;
    EXPECT_THAT(finished.err, HasSubstr(cause));
    EXPECT_EQ(finished.out, "");
    EXPECT_FALSE(std::filesystem::exists(state / "runs"));
  }
};

TEST_F(Launching, APromptPastTheLimitIsRefused) {
  const Finished refused = Cordon({"run", "-p", "claude", "-"}, std::string((8 << 20) + 1, 'x'));
  EXPECT_EQ(refused.exit_code, 125);
  EXPECT_THAT(refused.err, testing::HasSubstr("larger than the limit of 8388608 bytes"));
}

TEST_F(Launching, HelpOnAVerbIsThatVerbsOwn) {
  EXPECT_THAT(Cordon({"help", "exec"}).out, testing::HasSubstr("Usage: cordon exec"));
}

TEST_F(Launching, BadInputGetsOneMessageAndNothingIsMade) {
  ExpectRefusal({"exec", "-p", SaveProfile("[limits]\ntme = '1m'"), "--", "true"}, "time");
  ExpectRefusal({"exec", "--time", "soon", "--", "true"}, "soon");
  ExpectRefusal({"exec", "--spend", "1,50", "--", "true"}, "1,50");
  ExpectRefusal({"exec", "-C", "nowhere", "--", "true"}, "nowhere");
  ExpectRefusal({"exec"}, "cordon exec --");
  ExpectRefusal({"run", "fix it"}, "-p claude");
  ExpectRefusal({"run", "-p", "exec", "fix it"}, "no harness");
  ExpectRefusal({"run", "-p", "claude", " "}, "empty");
  ExpectRefusal({"exec", "--new-worktree", "b", "--time", "soon", "--", "true"}, "soon");
  EXPECT_EQ(Sh("git branch --list b"), "");
}

TEST_F(Launching, AKeyIsNotPassedInUnderAnotherName) {
  environment["OPENAI_API_KEY"] = environment["MY_TOKEN"] = "made-up-key-0123456789";
  ExpectRefusal({"exec", "-p", SaveProfile("[env]\npass = ['MY_TOKEN']"), "--", "true"},
                "MY_TOKEN");
}

TEST_F(Launching, ADryRunPrintsThePlanAndStartsNothing) {
  const Finished finished = Cordon({"exec", "--dry-run", "--", "touch", "ran"});
  EXPECT_EQ(finished.exit_code, 0) << finished;
  EXPECT_EQ(Json::parse(finished.out)["worktree"], worktree.native());
  EXPECT_FALSE(std::filesystem::exists(worktree / "ran"));
  EXPECT_FALSE(std::filesystem::exists(state));
}

TEST_F(Launching, TheWorkerStartsWhereItIsTold) {
  cwd = "/";
  EXPECT_EQ(Inside("pwd", {"-C", worktree / "src"}).out, (worktree / "src").native() + "\n");
}

TEST_F(Launching, TheJournalSaysWhoStartedWhatUnderWhichControls) {
  Cordon({"exec", "--", "true", "a b"});
  const Json started = Records().front();
  EXPECT_EQ(started["type"], "run_started");
  EXPECT_EQ(started["argv"], Json({"true", "a b"}));
  EXPECT_EQ(started["commit"], Sh("git rev-parse HEAD"));

  std::map<std::string, std::string> states;
  for (const Json& control : Records("control")) {
    EXPECT_TRUE(states.emplace(control["name"], control["state"]).second) << control;
  }
  EXPECT_EQ(states["hook"], "attached");
  EXPECT_EQ(states["supervisor_confinement"], "attached");
  for (const char* name : {"time_limit", "memory_limit", "tool_call_limit", "spend_cap"}) {
    EXPECT_EQ(states[name], "not_requested") << name;
  }
}

TEST_F(Launching, ClosedStandardStreamsAreNotFilledWithTheJournal) {
  Sh(fmt::format("{} exec -- sh -c 'echo junk; echo junk >&2' <&- >&- 2>&-", CordonProgram()));
  ExpectEnding("completed", "finished");
}

TEST_F(Launching, RunsFollowEachOtherWithNoPause) {
  Sh(fmt::format("for i in $(seq 20); do {} exec -- true || exit; done", CordonProgram()));
  EXPECT_EQ(std::ranges::count(Cordon({"runs", "--json"}).out, '\n'), 20);
}

}  // namespace
}  // namespace cordon::test
