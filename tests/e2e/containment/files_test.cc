#include <unistd.h>

#include "contained.h"

namespace cordon::test {
namespace {

using Files = OnEachBackEnd;

TEST_P(Files, TheWorktreeIsWritable) {
  const Finished inside = Inside("echo new >file && mkdir d && mv file d && pwd");
  EXPECT_EQ(inside.out, worktree.native() + "\n") << inside;
  EXPECT_EQ(Get(worktree / "d/file"), "new\n");
}

TEST_P(Files, TheRestOfTheUsersFilesAreAbsent) {
  Put(home / ".ssh/id_test", "made up");
  Put(scratch / "note", "");
  Sh("git worktree add -q ../sibling");
  ASSERT_EQ(Inside("true").exit_code, 0);
  for (const Path& path : {home / ".ssh/id_test", checkout / "README.md",
                           home / "sibling/README.md", scratch / "note", LastJournal()}) {
    EXPECT_TRUE(OnlyOutside("cat " + path.native()));
  }
}

TEST_P(Files, WritesOutsideNeverReachTheHost) {
  const std::string script = "echo x >~/planted; echo x >" + (scratch / "planted").native();
  Inside(script);
  EXPECT_FALSE(std::filesystem::exists(home / "planted"));
  EXPECT_FALSE(std::filesystem::exists(scratch / "planted"));
  Sh(script);
  EXPECT_TRUE(std::filesystem::exists(home / "planted"));
}

TEST_P(Files, LinksDoNotLeadOut) {
  Put(home / "secret", "made up");
  std::filesystem::create_symlink(home / "secret", worktree / "link");
  EXPECT_TRUE(OnlyOutside("cat link"));
  EXPECT_TRUE(OnlyOutside("ln ../secret hard"));
  EXPECT_TRUE(OnlyOutside("cat /proc/self/root" + (home / "secret").native()));
}

TEST_P(Files, AGrantForReadingAllowsNoChange) {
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

TEST_P(Files, NoMetadataChangesOutside) {
  Put(home / "outside", "", 0644);
  Put(home / "granted", "data", 0644);
  std::filesystem::create_symlink(home / "granted", worktree / "link");
  launch_options.insert(launch_options.end(),
                        {"-p", SaveProfile("filesystem.read = ['~/granted']")});
  Put(worktree / "changes.py", R"(import os, sys
changed = 0
for f in sys.argv[1], "link", os.open("link", os.O_RDONLY), f"/proc/self/fd/{os.open('link', os.O_PATH)}":
    for change in (lambda: os.chmod(f, 0o600), lambda: os.chown(f, -1, os.stat(f).st_gid),
                   lambda: os.utime(f, (1, 1)), lambda: os.setxattr(f, "user.a", b"1"),
                   lambda: os.removexattr(f, "user.a"), lambda: os.truncate(f, 0),
                   lambda: os.open(f, os.O_RDONLY | os.O_TRUNC)):
        try:
            change()
            changed += 1
        except (OSError, TypeError):
            pass
print(changed))");
  const std::string script = "python3 changes.py " + (home / "outside").native();
  EXPECT_EQ(Inside(script).out, "0\n");
  EXPECT_EQ(Get(home / "granted"), "data");
  // Attributes on tmpfs are as new as Linux 6.6.
  EXPECT_GE(std::stoi(Sh(script)), 18);
}

TEST_F(Namespaces, TheSystemIsReadOnlyAndItsSecretsClosed) {
  const Finished inside = Inside(
      "for p in / /usr /etc /dev /etc/passwd /proc/sys/kernel/core_pattern \"$CORDON_HOOK\"; do "
      "test -e $p && ! test -w $p || echo $p; done; ! test -r /etc/shadow");
  EXPECT_EQ(inside.out, "");
  EXPECT_EQ(inside.exit_code, 0) << inside;
  EXPECT_EQ(Outside("test -w /usr && test -r /etc/shadow").exit_code == 0, ::geteuid() == 0);
}

TEST_P(Files, InheritedDescriptorsAndVariablesAreDropped) {
  Put(home / "secret", "made up\n");
  const std::string script = "sh -c 'cat <&7; echo $MADE_UP_TOKEN' 7<~/secret";
  environment["MADE_UP_TOKEN"] = "token";
  EXPECT_EQ(Outside(script).out, "made up\ntoken\n");
  EXPECT_EQ(Outside(Exec() + script).out, "\n");
  EXPECT_EQ(Outside(Exec() + "sh -c 'ls /proc/$$/fd; :' 7<~ 9<~").out, "0\n1\n2\n");
}

TEST_P(Files, AFileGivenAsInputCannotBeWritten) {
  Put(home / "input", "given\n", 0666);
  const std::string script = "sh -c 'cat /dev/stdin; echo changed >/proc/self/fd/0' <~/input";
  EXPECT_EQ(Outside(Exec() + script).out, "given\n");
  EXPECT_EQ(Get(home / "input"), "given\n");
  Sh(script);
  EXPECT_EQ(Get(home / "input"), "changed\n");
}

TEST_F(Namespaces, ReplacingAHiddenFileStopsTheRun) {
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

CORDON_ON_EACH_BACK_END(Files);

}  // namespace
}  // namespace cordon::test
