#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fixture.h"

namespace cordon::sandbox {
namespace {

using test::Must;
using test::Put;
using testing::HasSubstr;

bool CallerIsRoot() {
  return ::geteuid() == 0;
}

// A system tree that belongs to the caller, with a file and a directory closed to strangers.
class RootTest : public SandboxTest {
 public:
  RootTest() {
    Put(system / "open", "open ");
    Put(system / "closed", "closed ", 0600);
    Put(system / "vault/key", "key ");
    ::chmod(system.c_str(), 0755);
    ::chmod((system / "vault").c_str(), 0700);
    plan.mounts.push_back({"/opt", Bind{system, Access::kReadOnly, Owner::kSystem}});
  }

 protected:
  Ran ReadAllAndWrite() {
    return Sh("cat /opt/open /opt/closed /opt/vault/key 2>/dev/null; touch made");
  }

  Path system = scratch / "system";
};

TEST_F(RootTest, OnlyRootIsAStrangerToItsOwnSystemFiles) {
  const Ran ran = ReadAllAndWrite();
  EXPECT_EQ(ran.output, CallerIsRoot() ? "open " : "open closed key ") << ran;
  EXPECT_EQ(ran.Control("root_files").state, CallerIsRoot() ? journal::ControlState::kAttached
                                                            : journal::ControlState::kNotRequested);
}

TEST_F(RootTest, MasksStandInForIdmappedMounts) {
  InChildProcess([&] {
    EnterUserNamespaceAs(0);
    const Ran ran = ReadAllAndWrite();
    EXPECT_EQ(ran.output, "open ") << ran;
    EXPECT_EQ(ran.exit.code, 0);
    EXPECT_THAT(ran.Control("root_files").mechanism, HasSubstr("masks"));
    EXPECT_NE(Sh("cat /opt/closed || cat /proc/slabinfo || ls /opt/vault").exit.code, 0);

    plan.waived = {"root_files"};
    EXPECT_EQ(ReadAllAndWrite().output, "open closed key ");
  });
}

TEST_F(RootTest, NewFilesBelongToTheWorktreesOwner) {
  const uid_t owner = CallerIsRoot() ? 4321 : ::geteuid();
  Put(work / "old", "", 0600);
  ASSERT_EQ(::chown(work.c_str(), owner, -1), 0);
  ASSERT_EQ(::chown((work / "old").c_str(), owner, CallerIsRoot() ? 77 : -1), 0);
  Put(scratch / "callers/file", "", 0600);
  plan.mounts.push_back({"/callers", Bind{scratch / "callers", Access::kWritable}});

  const Ran ran = Sh("echo >>old && echo >>/callers/file && touch new");
  EXPECT_EQ(ran.exit.code, 0) << ran;
  struct stat made{};
  ASSERT_EQ(::stat((work / "new").c_str(), &made), 0);
  EXPECT_EQ(made.st_uid, owner);
}

TEST_F(RootTest, NoSetUserIdProgramCanBeLeftBehind) {
  const Ran ran = Sh(R"(cp /bin/true a; chmod 4755 a; perl -MFcntl -e '
      sysopen(F, "b", O_WRONLY | O_CREAT, 06755) or die; print F "content"')");
  EXPECT_EQ(ran.exit.code, 0) << ran;
  for (const char* name : {"a", "b"}) {
    struct stat made{};
    ASSERT_EQ(::stat((work / name).c_str(), &made), 0);
    EXPECT_EQ(made.st_mode & (S_ISUID | S_ISGID), 0) << name;
  }
}

TEST_F(RootTest, AClosedDeviceIsSealedLikeAnyOtherFile) {
  InChildProcess([&] {
    EnterUserNamespaceAs(0);
    ASSERT_EQ(::mount((system / "closed").c_str(), "/dev/full", nullptr, MS_BIND, nullptr), 0);
    EXPECT_EQ(test::Get("/dev/full"), "closed ");
    EXPECT_EQ(Sh("cat /opt/open /dev/full 2>/dev/null").output, "open ");
  });
}

TEST_F(RootTest, MountsBelowABindAreReadOnlyAndLaterOnesDoNotArrive) {
  InChildProcess([&] {
    EnterUserNamespaceAs(0);
    const auto mount_at = [](const Path& path) {
      Must(MakeDirectories(path));
      ASSERT_EQ(::mount("tmpfs", path.c_str(), "tmpfs", 0, nullptr), 0);
      ASSERT_EQ(::mount(nullptr, path.c_str(), nullptr, MS_SHARED, nullptr), 0);
      Put(path / "file", "");
    };
    mount_at(system / "early");
    plan.waived = {"root_files", "landlock"};
    const Ran ran =
        Sh("touch /opt/early/file 2>/dev/null || echo up; until [ -e go ]; do sleep 0.05; done; "
           "find /opt/early -type f",
           [&](Sandbox&, Readiness&) {
             EXPECT_TRUE(AwaitOutput("up"));
             mount_at(system / "early/late");
             Put(work / "go", "");
           });
    EXPECT_EQ(ran.output, "up\n/opt/early/file\n") << ran;
  });
}

// The host's limit is lowered only in a user namespace of the test's own.
TEST_F(RootTest, ARefusedNamespaceComesWithItsFix) {
  InChildProcess([&] {
    EnterUserNamespaceAs(0);
    Must(WriteFile("/proc/sys/user/max_user_namespaces", "0"));
    plan.waived = {"root_files"};
    EXPECT_THAT(Sh("true").refusal, testing::AllOf(testing::StartsWith("user_namespace: "),
                                                   HasSubstr("sysctl user.max_user_namespaces")));
  });
}

TEST_F(RootTest, AMaskedProcIsRefusedUnlessWaived) {
  InChildProcess([&] {
    EnterUserNamespaceAs(0);
    ASSERT_EQ(::mount("/dev/null", "/proc/uptime", nullptr, MS_BIND, nullptr), 0);
    plan.waived = {"root_files"};
    EXPECT_THAT(Sh("true").refusal, HasSubstr("waive = [\"private_proc\"]"));
    plan.waived.emplace_back("private_proc");
    const Ran ran = Sh("cat /proc/self/comm; ls /proc/1/root/ 2>/dev/null");
    EXPECT_EQ(ran.output, "cat\n") << ran;
  });
}

TEST_F(RootTest, MasksCoverAnAdministratorsFilesWithoutAWalkOfThePackages) {
  InChildProcess([&] {
    EnterUserNamespaceAs(0);
    for (const Path tree : {"/usr/local", "/usr/share"}) {
      ASSERT_EQ(::mount("tmpfs", tree.c_str(), "tmpfs", 0, "mode=755"), 0);
      Put(tree / "top", "top ", 0600);
      Put(tree / "lib/deep", tree.native() + ' ', 0600);
      ::chmod((tree / "lib").c_str(), 0755);
      plan.mounts.push_back({tree, Bind{tree, Access::kReadOnly, Owner::kSystem}});
    }
    const std::string read = "cd /usr; cat local/top local/lib/* share/top share/lib/* 2>/dev/null";
    EXPECT_EQ(Sh(read).output, "/usr/share ");
    plan.waived = {"root_files"};
    EXPECT_EQ(Sh(read).output, "top /usr/local top /usr/share ");
  });
}

TEST_F(RootTest, SetGroupIdDirectoriesWorkInASharedTree) {
  const gid_t group = CallerIsRoot() ? 2000 : ::getegid();
  ASSERT_EQ(::chown(work.c_str(), -1, group), 0);
  ASSERT_EQ(::chmod(work.c_str(), 02775), 0);
  Must(MakeDirectories(scratch / "private/cache", 0700));
  plan.mounts.push_back({"/cache", Bind{scratch / "private/cache", Access::kWritable}});
  Put(work / "callers", "", 0755);
  ASSERT_EQ(::chown((work / "callers").c_str(), -1, ::getegid()), 0);

  const Ran ran =
      Sh("mkdir d && chmod go-r d && git init -q --shared r && chmod g+s callers && "
         "stat -c %A callers");
  EXPECT_EQ(ran.output, CallerIsRoot() ? "-rwxr-xr-x\n" : "-rwxr-sr-x\n") << ran;
}

TEST_F(RootTest, NoProgramCanBeLeftThatLendsRootsGroup) {
  ASSERT_EQ(::chmod(scratch.path().c_str(), 0755), 0);
  const auto lends = [&](const Path& directory) {
    plan.cwd = directory;
    return Sh("rm -f p; cp /bin/true p; chmod g+s p; test -g p").exit.code == 0;
  };
  EXPECT_EQ(lends(work), !CallerIsRoot());
  EXPECT_EQ(Sh("mkdir d && chmod 2700 d && test -g d").exit.code, 0);

  // Nor in a grant beside a shared worktree.
  ASSERT_EQ(::chown(work.c_str(), -1, CallerIsRoot() ? 2000 : ::getegid()), 0);
  EXPECT_TRUE(lends(work));
  plan.mounts.push_back({"/grant", Bind{system, Access::kWritable}});
  EXPECT_EQ(lends("/grant"), !CallerIsRoot());
}

}  // namespace
}  // namespace cordon::sandbox
