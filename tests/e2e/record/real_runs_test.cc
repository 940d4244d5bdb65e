#include "fixture.h"

// The readers on journals that the program itself wrote.
namespace cordon::journal::sample {
namespace {

using RealRuns = RecordTest;

TEST_F(RealRuns, AnExecVerifiesAndIsExplained) {
  EXPECT_EQ(Inside("echo two >src/app.txt && git commit -qam change; exit 7").exit_code, 7);
  EXPECT_THAT(Column({"verify", "last"}, "integrity"), ElementsAre("sealed"));
  EXPECT_THAT(Column({"runs"}, "outcome"), ElementsAre("failed"));
  EXPECT_THAT(Out({"explain", "last"}),
              testing::AllOf(HasSubstr("exit status 7"), HasSubstr("src/app.txt")));
  EXPECT_THAT(Out({"report", "last"}), HasSubstr("Journal verified"));
  EXPECT_THAT(Column({"prune", "--older-than", "0s", "--dry-run"}, "hold"), testing::Each(""));
}

TEST_F(RealRuns, AGuardedSessionVerifiesUntilItIsTruncated) {
  const StateDirectory own = UseThrowawayState();
  const Json call = {{"hook_event_name", "PreToolUse"},
                     {"session_id", "one"},
                     {"cwd", cwd.native()},
                     {"tool_name", "Bash"},
                     {"tool_input", {{"command", "ls"}}}};
  for (int i = 0; i < 2; ++i) EXPECT_EQ(Cordon({"guard", "claude"}, Dump(call)).exit_code, 0);
  EXPECT_THAT(Column({"runs"}, "outcome"), ElementsAre("open"));
  EXPECT_THAT(Column({"verify", "last"}, "integrity"), ElementsAre("checkpointed"));

  const Path journal = Must(own.Find("last")).journal();
  std::vector<std::string> lines = LinesOf(journal);
  lines.pop_back();
  PutLines(journal, lines);
  EXPECT_EQ(Cordon({"verify", "last"}).exit_code, 1);
}

}  // namespace
}  // namespace cordon::journal::sample
