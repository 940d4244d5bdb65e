#include <gmock/gmock.h>

#include "support/workspace.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using ProfileVerb = Workspace;

TEST_F(ProfileVerb, ListsWhatIsShippedByKind) {
  EXPECT_THAT(Cordon({"profile", "list"}).out, testing::ContainsRegex("claude +harness"));
  EXPECT_THAT(Cordon({"profile", "list", "--json"}).out,
              HasSubstr(R"("kind":"preset","name":"loop-detection"})"));
}

TEST_F(ProfileVerb, ShowsTheMergedProfileWithoutItsSecrets) {
  const std::string mine = SaveProfile("limits.time = '1h'\nenv.set.API_TOKEN = 'made-up-token'");
  const Finished shown = Cordon({"profile", "show", "-p", "read-only", "-p", mine, "--json"});
  ASSERT_EQ(shown.exit_code, 0) << shown;
  const Json resolved = Must(ParseJson(shown.out));
  EXPECT_EQ(resolved["worktree"]["writable"], Json::array());
  EXPECT_EQ(resolved["limits"]["time"], "1h");
  EXPECT_THAT(Cordon({"profile", "show", mine}).out,
              testing::AllOf(HasSubstr("[limits]\ntime = \"1h\"\n"), Not(HasSubstr("made-up"))));
}

TEST_F(ProfileVerb, NeverFindsAProfileInTheRepository) {
  for (const char* name : {"exec", "exec.toml", "cordon.toml", "profiles/exec.toml"}) {
    Put(worktree / name, "ask.mode = 'accept'");
  }
  EXPECT_THAT(Cordon({"profile", "show"}).out, Not(HasSubstr("accept")));
  EXPECT_THAT(Cordon({"profile", "show", "exec.toml"}).out, HasSubstr("accept"));
}

TEST_F(ProfileVerb, TestNamesTheExampleThatFails) {
  const std::string rule = "[[rule]]\nid = 'x'\nverdict = 'deny'\ncommand = 'npm publish'\n";
  EXPECT_EQ(Cordon({"profile", "test", SaveProfile(rule + "match = ['npm publish']")}).exit_code,
            0);
  const Finished failed =
      Cordon({"profile", "test", SaveProfile(rule + "match = ['npm publish -f']")});
  EXPECT_EQ(failed.exit_code, 1);
  EXPECT_THAT(failed.out, HasSubstr(R"(.toml:5: the rule x fails to match "npm publish -f")"));
}

TEST_F(ProfileVerb, ABadProfileIsOneMessage) {
  const Finished refused = Cordon({"profile", "show", SaveProfile("[limits]\ntiem = '1h'")});
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_EQ(refused.out, "");
  EXPECT_THAT(refused.err, HasSubstr(".toml:2: `limits.tiem` is an unknown key"));
  EXPECT_THAT(Cordon({"profile", "show", "-p", "claude", "-p", "codex"}).err,
              HasSubstr("a run has one"));
}

}  // namespace
}  // namespace cordon::test
