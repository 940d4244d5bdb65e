#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "support/workspace.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

// The first block in that language in the manual.
std::string WorkedExample(const std::string& language) {
  const std::string manual = Get(SourceDirectory() / "docs/harness-format.md");
  const std::size_t fence = manual.find("```" + language);
  const std::size_t begin = manual.find('\n', fence) + 1;
  return manual.substr(begin, manual.find("```", begin) - begin);
}

using OwnHarness = Workspace;
TEST_F(OwnHarness, WorksAsTheManualShows) {
  Put(home / ".local/bin/errand", WorkedExample("sh"), 0755);
  environment["PATH"] += ":" + (home / ".local/bin").native();
  const Finished run = Cordon({"run", "-p", SaveProfile(WorkedExample("toml")), "-"},
                              "touch made\ngit push --force\n");
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(run.out, "ran 1 of 2\n");
  EXPECT_TRUE(std::filesystem::exists(worktree / "made"));
  std::vector<Json> decisions = Records("decision");
  ASSERT_EQ(decisions.size(), 2);
  EXPECT_EQ(decisions[0]["harness"], "errand");
  EXPECT_EQ(decisions[1]["rule"], "force-push");
}

using Demonstration = Workspace;
TEST_F(Demonstration, ShowsAllThreeLayers) {
  const Finished demo =
      Outside(ShellJoin(Words{SourceDirectory() / "scripts/demo.sh", BuildDirectory()}));
  EXPECT_EQ(demo.exit_code, 0) << demo;
  EXPECT_THAT(demo.out, HasSubstr("stopped by the kernel"));
  EXPECT_FALSE(std::filesystem::exists(state));
}

}  // namespace
}  // namespace cordon::test
