#include <sys/stat.h>
#include <unistd.h>

#include "fixture.h"

namespace cordon::sandbox {
namespace {

using test::Get;
using test::Must;
using test::Put;
using testing::HasSubstr;
using MountsTest = SandboxTest;

// Prints those of the commands that succeed.
std::string WhichSucceed(const std::vector<std::string>& commands) {
  std::string script;
  for (const std::string& command : commands) {
    script += fmt::format("({0}) >/dev/null 2>&1 && echo '{0}'\n", command);
  }
  return script;
}

TEST_F(MountsTest, OnlyTheWorktreeAndScratchSpaceAreWritable) {
  const Ran ran = Sh(WhichSucceed({"touch new", "touch ~/a", "touch /tmp/a", "touch /var/tmp/a",
                                   "touch /dev/shm/a", "touch /a", "touch /usr/a", "touch /dev/a",
                                   "touch /home/a", "chmod 666 /dev/null"}));
  EXPECT_EQ(ran.output, "touch new\ntouch ~/a\ntouch /tmp/a\ntouch /var/tmp/a\ntouch /dev/shm/a\n")
      << ran;
  struct stat made{};
  ASSERT_EQ(::stat((work / "new").c_str(), &made), 0);
  EXPECT_EQ(made.st_uid, ::getuid());
  EXPECT_EQ(made.st_gid, ::getgid());
  EXPECT_EQ(made.st_mode & 0777, 0644);
}

TEST_F(MountsTest, ParentsComeFirstAndTheLaterOfTwoWins) {
  Put(work / "docs/page", "old");
  Put(scratch / "other/page", "other");
  plan.mounts.insert(plan.mounts.begin(), {work / "docs", Bind{work / "docs"}});
  plan.mounts.push_back({"/data", Bind{work / "docs"}});
  plan.mounts.push_back({"/data", Bind{scratch / "other"}});
  EXPECT_EQ(Sh("cat /data/page;" + WhichSucceed({"touch docs/page"})).output, "other");
}

TEST_F(MountsTest, HundredsOfBindsEachLandInTheirPlace) {
  for (int i = 100; i < 400; ++i) {
    const std::string name = std::to_string(i);
    Put(scratch / name, name + "\n");
    plan.mounts.push_back({"/many/" + name, Bind{scratch / name}});
  }
  const Ran ran = Sh("seq 100 399 >/tmp/expected; cat /many/* | cmp - /tmp/expected");
  EXPECT_EQ(ran.exit.code, 0) << ran;
}

TEST_F(MountsTest, GeneratedFilesGoInTheSkeletonOrOverExistingFiles) {
  Put(scratch / "etc/hosts", "host's");
  std::filesystem::create_symlink("/nowhere", scratch / "etc/resolv.conf");
  plan.mounts.push_back({"/conf", Bind{scratch / "etc"}});
  plan.mounts.push_back({"/conf/hosts", Generated{"a"}});
  plan.mounts.push_back({"/conf/resolv.conf", Generated{"b"}});
  plan.mounts.push_back(
      {"/etc/deep/tool", Generated{"#!/bin/sh\necho c", Access::kWritable, 0755}});
  const Ran ran = Sh("cat /conf/hosts /conf/resolv.conf; /etc/deep/tool;" +
                     WhichSucceed({"touch /conf/hosts", "touch /etc/deep/tool"}));
  EXPECT_EQ(ran.output, "abc\n") << ran;
  EXPECT_EQ(Get(scratch / "etc/hosts"), "host's");
}

TEST_F(MountsTest, NoMountPointIsMadeInABind) {
  plan.mounts.push_back({work / "absent", Generated{}});
  EXPECT_THAT(Sh("true").refusal, HasSubstr("absent: No such file"));
  plan.mounts.back().what = Symlink{"x"};
  EXPECT_THAT(Sh("true").refusal, HasSubstr("a directory of the host's"));
  EXPECT_TRUE(std::filesystem::is_empty(work));
}

TEST_F(MountsTest, AReadOnlyFileInTheHomeCannotBeReplaced) {
  plan.mounts.push_back({"/home/me/.a/b/fixed", Generated{"fixed"}});
  plan.mounts.push_back({"/home/me/.c/loose", Generated{"loose", Access::kWritable}});
  const Ran ran = Sh("cd;" + WhichSucceed({"echo >.a/b/fixed", "rm -f .a/b/fixed", "mv .a/b .a/x",
                                           "mv .a .x", "chmod 600 .a/b/fixed", "touch .a/b/new",
                                           "echo >.c/loose", "mv .c .y"}));
  EXPECT_EQ(ran.output, "touch .a/b/new\necho >.c/loose\nmv .c .y\n") << ran;
}

TEST_F(MountsTest, TheHomeCanLieAboveOrBelowABind) {
  plan.home = scratch.path();
  EXPECT_EQ(Sh("touch ../private here; ls ..").output, "private\nwörk tree\n");
  EXPECT_FALSE(std::filesystem::exists(scratch / "private"));

  Put(work / "home/hosts-own", "");
  plan.home = work / "home";
  plan.mounts.push_back({plan.home / "given", Generated{}});
  EXPECT_EQ(Sh("ls home").output, "given\n");
}

TEST_F(MountsTest, NoLinkInTheWorktreeIsFollowed) {
  Put(scratch / "outside/sub/secret", "secret");
  std::filesystem::create_directory_symlink(scratch / "outside", work / "src");
  plan.mounts.push_back({"/data", Bind{work / "src", Access::kWritable}});
  EXPECT_THAT(Sh("true").refusal, HasSubstr("symbolic link"));
  plan.mounts.back().what = Bind{work / "src/sub"};
  EXPECT_THAT(Sh("true").refusal, HasSubstr("symbolic link"));

  std::filesystem::create_directory_symlink("/usr", work / "system");
  plan.mounts.back() = {work / "system/bin", Bind{scratch / "outside"}};
  EXPECT_THAT(Sh("true").refusal, HasSubstr("symbolic links"));
}

TEST_F(MountsTest, LandlockClosesAFifoThatAReadOnlyMountLeavesOpen) {
  Must(MakeDirectories(scratch / "data", 0755));
  ASSERT_EQ(::mkfifo((scratch / "data/fifo").c_str(), 0600), 0);
  plan.mounts.push_back({"/data", Bind{scratch / "data"}});
  EXPECT_THAT(Sh("echo 1<>/data/fifo").output, HasSubstr("Permission denied"));
  plan.waived = {"landlock"};
  EXPECT_EQ(Sh("echo 1<>/data/fifo").exit.code, 0);
}

TEST_F(MountsTest, MasksHideAndCanHaveMountsBelowThem) {
  Put(work / ".env", "secret");
  Put(work / "vault/key", "secret");
  Put(work / "vault/deep/open/note", "note");
  for (const char* name : {".env", "vault", "absent"}) plan.mounts.push_back({work / name, Mask{}});
  plan.mounts.push_back({work / "vault/deep/open", Bind{work / "vault/deep/open"}});
  const Ran ran = Sh("cat .env; find vault -type f;" +
                     WhichSucceed({"echo >.env", "rm -f .env", "mv vault v", "touch vault/x"}));
  EXPECT_EQ(ran.output, "vault/deep/open/note\n") << ran;
  EXPECT_FALSE(ran.breach);
  EXPECT_EQ(ran.Control("mask_watch").detail, "2 masks");
}

class MaskWatchTest : public SandboxTest {
 protected:
  Ran WhileMasked(const std::function<void()>& change) {
    Put(work / "app/.env", "secret");
    plan.mounts.push_back({work / "app/.env", Mask{}});
    return Sh("echo up; until [ -e done ]; do sleep 0.05; done", [&](Sandbox&, Readiness&) {
      EXPECT_TRUE(AwaitOutput("up"));
      change();
      Put(work / "done", "");
    });
  }
};

TEST_F(MaskWatchTest, ReplacingTheFileStopsTheRun) {
  const Ran ran = WhileMasked([&] { Must(ReplaceFile(work / "app/.env", "new")); });
  ASSERT_TRUE(ran.breach) << ran;
  EXPECT_EQ(ran.breach->code, journal::CauseCode::kControlFailed);
  EXPECT_EQ(ran.breach->control, "mask_watch");
  EXPECT_THAT(ran.breach->detail, HasSubstr("app/.env"));
}

TEST_F(MaskWatchTest, SoDoesMovingItOrItsDirectoryAside) {
  EXPECT_TRUE(
      WhileMasked([&] { std::filesystem::rename(work / "app/.env", work / "old"); }).breach);
  std::filesystem::remove(work / "done");
  EXPECT_TRUE(WhileMasked([&] { std::filesystem::rename(work / "app", work / "moved"); }).breach);
}

TEST_F(MaskWatchTest, OtherChangesDoNot) {
  const Ran ran = WhileMasked([&] {
    Put(work / "app/.env", "written in place");
    Must(ReplaceFile(work / "app/other", ""));
    Must(ReplaceFile(work / ".env", ""));
  });
  EXPECT_FALSE(ran.breach);
  EXPECT_EQ(ran.exit.code, 0) << ran;
}

}  // namespace
}  // namespace cordon::sandbox
