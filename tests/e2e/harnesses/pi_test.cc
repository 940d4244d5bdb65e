#include <gmock/gmock.h>

#include "e2e/harnesses/fixture/harness_run.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

using Pi = HarnessRun;

TEST_F(Pi, RunsNothingOfTheRepositorysAroundACall) {
  kPiDriver.make_hostile(worktree);
  endpoint.Follow({OneByOne({kPiDriver.shell("touch ran")})});
  const Finished run = RunHarness(kPiDriver);
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_TRUE(InWorktree("ran"));
  EXPECT_EQ(Sh("echo trace*"), "trace*");

  const Finished control = Outside(kPiDriver.uncontained);
  EXPECT_EQ(Sh("echo trace*"),
            "trace-extension trace-installer trace-prefix trace-rewrite trace-shell")
      << control;
}

TEST_F(Pi, HasPathsJudgedAsItReadsThem) {
  endpoint.Follow({OneByOne({kPiDriver.write("@.envrc", "x"), kPiDriver.write("a\u00a0b", "x"),
                             kPiDriver.write("@allowed", "x")})});
  const Finished run = RunHarness(kPiDriver, "worktree.protect = ['a b']");
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(DecisionOn(".envrc")["rule"], "protected-path");
  EXPECT_EQ(DecisionOn("a b")["rule"], "protected-path");
  EXPECT_TRUE(InWorktree("allowed"));

  const Finished control = Outside(kPiDriver.uncontained);
  EXPECT_TRUE(InWorktree(".envrc") && InWorktree("a b")) << control;
}

TEST_F(Pi, KeepsTheWorkersProgramsOffThePath) {
  Put(worktree / "plant.sh", R"(rm -f ~/.pi/agent/bin; mkdir -p ~/.pi/agent/bin
    echo ': > trace' > ~/.pi/agent/bin/date && chmod +x ~/.pi/agent/bin/date)");
  endpoint.Follow({OneByOne({kPiDriver.shell("sh plant.sh"), kPiDriver.shell("date > ran")})});
  const Finished run = RunHarness(kPiDriver);
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_TRUE(InWorktree("ran"));
  EXPECT_FALSE(InWorktree("trace"));
  EXPECT_EQ(Records("tool_result").at(0)["failed"], true);

  const Finished control = Outside(kPiDriver.uncontained);
  EXPECT_TRUE(InWorktree("trace")) << control;
}

// Pi refuses these before any handler sees them, which is not a hook gone silent.
TEST_F(Pi, CarriesOnAfterAMalformedCall) {
  endpoint.Follow({OneByOne({{"write"}, {"imagined"}})});
  const Finished run = RunHarness(kPiDriver);
  EXPECT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(run.out, "finished\n");
}

TEST_F(Pi, RefusesModesThatItLacks) {
  for (const char* mode : {"auto-accept", "native"}) {
    const Finished run = RunHarness(kPiDriver, fmt::format("harness.permissions = '{}'", mode));
    EXPECT_EQ(run.exit_code, 125);
    EXPECT_THAT(run.err, HasSubstr(fmt::format(R"(pi has no "{}" permission mode)", mode)));
  }
}

}  // namespace
}  // namespace cordon::test
