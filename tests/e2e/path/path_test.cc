#include <gmock/gmock.h>

#include "support/workspace.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;
using PathVerb = Workspace;

TEST_F(PathVerb, PrintsTheNormalFormOfAPathInside) {
  const Finished finished = Cordon({"path", "--flavor", "posix", "--root", ".", "a/../b//c"});
  EXPECT_EQ(finished.exit_code, 0) << finished;
  EXPECT_EQ(finished.out, (worktree / "b/c").native() + "\n");
  EXPECT_EQ(finished.err, "");
}

TEST_F(PathVerb, FollowsLinksInThePathAndTheRoot) {
  Sh("ln -s .. up && ln -s work ../entry");
  EXPECT_EQ(Cordon({"path", "--root", home / "entry", worktree / "a"}).exit_code, 0);
  const Finished finished = Cordon({"path", "--root", worktree, "up/a"});
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_EQ(finished.out, (home / "a").native() + "\n");
  EXPECT_THAT(finished.err, HasSubstr("outside"));
}

TEST_F(PathVerb, AppliesWindowsRulesOnLinux) {
  EXPECT_EQ(Cordon({"path", "--flavor", "windows", "--root", "z:/tree/", "a/b"}).out,
            "Z:\\tree\\a\\b\n");
  EXPECT_EQ(Cordon({"path", "--root", "Z:\\tree", "/etc/passwd"}).exit_code, 1);
  const Finished finished =
      Cordon({"path", "--flavor", "windows", "--root", "/mnt/z/tree", "aux.c"});
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_THAT(finished.err, HasSubstr("reserved device name"));
}

TEST_F(PathVerb, AnswersInJson) {
  EXPECT_EQ(
      Must(ParseJson(Cordon({"path", "--json", "--root", "Z:\\t", "A"}).out)),
      Json({{"path", "Z:\\t\\A"}, {"inside", true}, {"relative", "A"}, {"folds_case", true}}));
  const Finished finished = Cordon({"path", "--json", "--root", "/t", ""});
  EXPECT_EQ(finished.exit_code, 1);
  EXPECT_EQ(StringMember(Must(ParseJson(finished.out)), "unsafe"), "it is empty");
}

TEST_F(PathVerb, ShowsControlCharactersAsText) {
  EXPECT_THAT(Cordon({"path", "--root", "/t", "\x1b[2J"}).out, testing::Not(HasSubstr("\x1b")));
}

TEST_F(PathVerb, AnUnusableRootIsAnErrorAndNoVerdict) {
  const Finished finished = Cordon({"path", "--flavor", "windows", "--root", "tree", "a"});
  EXPECT_EQ(finished.exit_code, 2);
  EXPECT_THAT(finished.err, HasSubstr("not an absolute Windows path"));
}

}  // namespace
}  // namespace cordon::test
