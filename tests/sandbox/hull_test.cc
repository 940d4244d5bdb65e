#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

namespace cordon::sandbox {
namespace {

using test::Must;
using test::Put;
using testing::HasSubstr;

class HullTest : public SandboxTest {
 protected:
  Outline Foreseen() const {
    return {.uid = plan.uid,
            .gid = plan.gid,
            .hostname = plan.hostname,
            .limits = plan.limits,
            .waived = plan.waived};
  }
};

// With the caller's own ids, since the root of a namespace can have no stranger for a worker, and
// so has every hull replaced.
void TakeTheRightToMount() {
  if (::geteuid() != 0) {
    EnterUserNamespaceAs(::geteuid());
  } else {
    ASSERT_EQ(::unshare(CLONE_NEWNS), 0);
    ASSERT_EQ(::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), 0);
  }
}

bool HasAChild() {
  siginfo_t ignored{};
  return ::waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

TEST_F(HullTest, OneThatFitsBecomesTheSandbox) {
  // Only a process that was made meanwhile has this mask.
  const mode_t usual = ::umask(0027);
  hull.emplace(Foreseen());
  ::umask(usual);
  EXPECT_EQ(Sh("umask").output, "0027\n");
  EXPECT_NE(Sh("umask").output, "0027\n");
}

TEST_F(HullTest, OneMadeForOtherLimitsIsReplaced) {
  hull.emplace(Foreseen());
  plan.limits.scratch = 1 << 20;
  EXPECT_THAT(Sh("head -c 2M /dev/zero >/tmp/large").output, HasSubstr("No space left"));
}

TEST_F(HullTest, OneMadeUnderAWaiverDoesNotPassItOn) {
  plan.waived = {"private_proc"};
  hull.emplace(Foreseen());
  plan.waived.clear();
  const Ran ran = Sh("exec readlink /proc/self");
  EXPECT_EQ(ran.Control("private_proc").state, journal::ControlState::kAttached);
  EXPECT_EQ(ran.output, "2\n");
}

TEST_F(HullTest, APlanCanMountOverWhatEverySandboxHas) {
  Put(work / "mine/file", "mine");
  hull.emplace(Foreseen());
  plan.mounts.push_back({"/var/tmp", Bind{work / "mine"}});
  EXPECT_EQ(Sh("cat /var/tmp/file && touch /tmp/a").output, "mine");
}

TEST_F(HullTest, OneThatIsOlderThanAMountIsReplaced) {
  const auto mask_after = [&](const std::function<void()>& meanwhile) {
    ::umask(0027);
    hull.emplace(Foreseen());
    ::umask(0022);
    meanwhile();
    return Sh("umask; cat late/file 2>/dev/null").output;
  };
  InChildProcess([&] {
    TakeTheRightToMount();
    Must(MakeDirectories(work / "late"));
    EXPECT_EQ(mask_after([] {}), "0027\n");
    EXPECT_EQ(mask_after([&] {
                ASSERT_EQ(::mount(nullptr, (work / "late").c_str(), "tmpfs", 0, nullptr), 0);
                Put(work / "late/file", "late");
              }),
              "0022\nlate");
  });
}

TEST_F(HullTest, OneThatIsDroppedLeavesNoProcess) {
  InChildProcess([&] {
    hull.emplace(Foreseen());
    EXPECT_TRUE(HasAChild());
    hull.reset();
    EXPECT_FALSE(HasAChild());
  });
}

TEST_F(HullTest, TheWorkerHasJustTheCallersProcessors) {
  const auto expect_callers = [&] {
    const std::string status = test::Get("/proc/self/status");
    const std::string own = status.substr(status.find("Cpus_allowed:"));
    EXPECT_EQ(Sh("grep Cpus_allowed: /proc/self/status").output, own.substr(0, own.find('\n') + 1));
  };
  expect_callers();
  InChildProcess([&] {
    cpu_set_t one{};
    CPU_SET(::sched_getcpu(), &one);
    ASSERT_EQ(::sched_setaffinity(0, sizeof one, &one), 0);
    expect_callers();
  });
}

}  // namespace
}  // namespace cordon::sandbox
