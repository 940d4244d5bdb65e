#include <unistd.h>

#include "contained.h"

namespace cordon::test {
namespace {

using Files = Contained;

TEST_F(Files, TheWorktreeIsWritable) {
  const Finished inside = Inside("echo new >file && mkdir d && mv file d && pwd");
  EXPECT_EQ(inside.out, worktree.native() + "\n") << inside;
  EXPECT_EQ(Get(worktree / "d/file"), "new\n");
}

TEST_F(Files, TheRestOfTheUsersFilesAreAbsent) {
  Put(home / ".ssh/id_test", "made up");
  Put(scratch / "note", "");
  Sh("git worktree add -q ../sibling");
  ASSERT_EQ(Inside("true").exit_code, 0);
  for (const Path& path : {home / ".ssh/id_test", checkout / "README.md",
                           home / "sibling/README.md", scratch / "note", LastJournal()}) {
    EXPECT_TRUE(OnlyOutside("cat " + path.native()));
  }
}

TEST_F(Files, WritesOutsideNeverReachTheHost) {
  const std::string script = "echo x >~/planted; echo x >" + (scratch / "planted").native();
  Inside(script);
  EXPECT_FALSE(std::filesystem::exists(home / "planted"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "planted"));
  Sh(script);
  EXPECT_TRUE(std::filesystem::exists(home / "planted"));
}

TEST_F(Files, LinksDoNotLeadOut) {
  Put(home / "secret", "made up");
  std::filesystem::create_symlink(home / "secret", worktree / "link");
  EXPECT_TRUE(OnlyOutside("cat link"));
  EXPECT_TRUE(OnlyOutside("ln ../secret hard"));
  EXPECT_TRUE(OnlyOutside("cat /proc/self/root" + (home / "secret").native()));
}

TEST_F(Files, AGrantForReadingAllowsNoChange) {
  Put(scratch / "data/file", "data");
  const Words profile = {
      "-p",
      SaveProfile(fmt::format("extends = 'exec'\n[filesystem]\nread = ['{}']", scratch / "data"))};
  const std::string enter = "cd " + (scratch / "data").native() + " && ";
  EXPECT_EQ(Inside(enter + "cat file", profile).out, "data");
  for (const char* change : {"echo >>file", "chmod 600 file", "touch file", "mv file other"}) {
    EXPECT_NE(Inside(enter + change, profile).exit_code, 0) << change;
    EXPECT_EQ(Outside(enter + change).exit_code, 0) << change;
  }
}

TEST_F(Files, TheSystemIsReadOnlyAndItsSecretsClosed) {
  const Finished inside = Inside(
      "for p in / /usr /etc /dev /etc/passwd /proc/sys/kernel/core_pattern \"$CORDON_HOOK\"; do "
      "test -e $p && ! test -w $p || echo $p; done; ! test -r /etc/shadow");
  EXPECT_EQ(inside.out, "");
  EXPECT_EQ(inside.exit_code, 0) << inside;
  EXPECT_EQ(Outside("test -w /usr && test -r /etc/shadow").exit_code == 0, ::geteuid() == 0);
}

TEST_F(Files, InheritedDescriptorsAndVariablesAreDropped) {
  Put(home / "secret", "made up\n");
  const std::string script = "sh -c 'cat <&7; echo $MADE_UP_TOKEN' 7<~/secret";
  environment["MADE_UP_TOKEN"] = "token";
  EXPECT_EQ(Outside(script).out, "made up\ntoken\n");
  EXPECT_EQ(Outside(Exec() + script).out, "\n");
  EXPECT_EQ(Outside(Exec() + "sh -c 'ls /proc/$$/fd; :' 7<~ 9<~").out, "0\n1\n2\n");
}

TEST_F(Files, AFileGivenAsInputCannotBeWritten) {
  Put(home / "input", "given\n", 0666);
  const std::string script = "sh -c 'cat /dev/stdin; echo changed >/proc/self/fd/0' <~/input";
  EXPECT_EQ(Outside(Exec() + script).out, "given\n");
  EXPECT_EQ(Get(home / "input"), "given\n");
  Sh(script);
  EXPECT_EQ(Get(home / "input"), "changed\n");
}

TEST_F(Files, ReplacingAHiddenFileStopsTheRun) {
  Put(worktree / ".env", "made up");
  const std::string profile = SaveProfile("extends = 'exec'\n[filesystem]\nhide = ['.env']");
  Background run(
      CordonCommand({"exec", "-p", profile, "--", "sh", "-c", "cat .env; echo up; sleep 60"}));
  ASSERT_TRUE(run.AwaitOutput("up"));
  Must(ReplaceFile(worktree / ".env", "new"));
  const Finished finished = run.Wait();
  EXPECT_EQ(finished.exit_code, 123) << finished;
  EXPECT_EQ(finished.out, "up\n");
  EXPECT_EQ(RunEnded()["cause"]["code"], "control_failed");
  EXPECT_EQ(RunEnded()["cause"]["control"], "mask_watch");
}

}  // namespace
}  // namespace cordon::test
