#include "git_run.h"

namespace cordon::test {
namespace {

// The run cannot land, because a file is where git must make a directory for the new objects.
class LateLanding : public GitRun {
 protected:
  LateLanding() {
    Sh("git gc --quiet && cd ../project/.git/objects && for a in 0 1 2 3 4 5 6 7 8 9 a b c d e f; "
       "do for b in 0 1 2 3 4 5 6 7 8 9 a b c d e f; do : >$a$b; done; done");
    const Finished run = Inside("echo one >file && git add file && git commit -qm stranded");
    EXPECT_THAT(run.err, HasSubstr("`cordon land ")) << run;
    stranded = RunDirectory();
    EXPECT_EQ(Land().exit_code, 1);
    Sh("rm ../project/.git/objects/??");
  }

  Finished Land() const { return Cordon({"land", stranded.filename()}); }

  Path stranded;
};

TEST_F(LateLanding, LandsOnceTheCauseIsGoneAndSweepsNothing) {
  Put(worktree / ".envrc", "mine");
  const Finished landed = Land();
  EXPECT_EQ(landed.exit_code, 0) << landed;
  EXPECT_EQ(Subject("work"), "stranded");
  EXPECT_EQ(Status(), "?? .envrc");
  EXPECT_FALSE(exists(stranded / "git"));
  EXPECT_THAT(Land().err, HasSubstr("nothing left to land"));
}

TEST_F(LateLanding, KeepsTheCommitsAsideWhenTheBranchHasMovedOn) {
  Sh("echo two >file && git add file && git commit -qm later");
  EXPECT_THAT(Land().err, HasSubstr(Kept("heads/work")));
  EXPECT_EQ(Subject(Kept("heads/work")), "stranded");
  EXPECT_EQ(Subject("work"), "later");
  EXPECT_EQ(Status(), "");
}

}  // namespace
}  // namespace cordon::test
