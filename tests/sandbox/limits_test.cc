#include <sys/syscall.h>

#include "fixture.h"

namespace cordon::sandbox {
namespace {

using testing::HasSubstr;
using LimitsTest = SandboxTest;

constexpr std::uint64_t kMebibyte = 1 << 20;

TEST_F(LimitsTest, ProcessesAreCounted) {
  plan.argv = {"perl", "-e", R"(my $n = 1;
      while ($n < 20 && defined(my $pid = fork)) { sleep 600 unless $pid; $n++ } print $n)"};
  EXPECT_EQ(Launch().output, "20");
  plan.limits.processes = 5;
  const Ran ran = Launch();
  EXPECT_EQ(ran.output, "5") << ran;
  EXPECT_EQ(ran.Control("process_limit").state, journal::ControlState::kAttached);
}

TEST_F(LimitsTest, AllScratchSpaceSharesOneLimit) {
  const std::string fill = "for d in /tmp ~ /dev/shm; do head -c 3M /dev/zero >$d/f || exit; done";
  EXPECT_EQ(Sh(fill).exit.code, 0);
  plan.limits.scratch = 8 * kMebibyte;
  EXPECT_THAT(Sh(fill).output, HasSubstr("No space left"));
}

TEST_F(LimitsTest, MemoryIsTheTotalOfAllProcesses) {
  plan.limits.memory = 64 * kMebibyte;
  const Ran ran =
      Sh(R"(for i in 1 2 3 4; do perl -e '$x = "x"; $x x= 24e6; sleep 60' & done; wait)");
  ASSERT_TRUE(ran.breach) << ran;
  EXPECT_EQ(ran.breach->code, journal::CauseCode::kMemoryLimit);
  EXPECT_EQ(ran.breach->control, "memory_limit");
  EXPECT_EQ(ran.exit.code, 137);
}

TEST_F(LimitsTest, PagesSharedAfterAForkCountOnce) {
  plan.limits.memory = 96 * kMebibyte;
  const Ran ran = Sh(R"(perl -e '$x = "x"; $x x= 24e6; fork for 1..3; select $a, $a, $a, 0.5')");
  EXPECT_FALSE(ran.breach) << ran.breach->detail;
  EXPECT_EQ(ran.exit.code, 0) << ran;
}

TEST_F(LimitsTest, ScratchFilesCountAsMemory) {
  plan.limits.memory = 16 * kMebibyte;
  EXPECT_TRUE(Sh("head -c 32M /dev/zero >/tmp/f; sleep 60").breach);
}

TEST_F(LimitsTest, SharedMemoryCountsThoughNothingMapsIt) {
  const std::string memory_file = fmt::format(
      R"(open $f[$_], ">&=", syscall({}, $name = "m", 0) or die; syswrite $f[$_], $mb or die)",
      SYS_memfd_create);
  const std::string segment = "shmwrite shmget(0, 1e6, 0600), $mb, 0, 1e6 or die";
  plan.limits.memory = 32 * kMebibyte;
  for (const std::string& hold : {memory_file, segment}) {
    const auto holding = [&](int megabytes, double seconds) {
      // Both processes hold all of it, and it counts once.
      return Sh(
          fmt::format("perl -e '$mb = 1 x 1e6; for (1..{}) {{ {} }} fork; select $a, $a, $a, {}'",
                      megabytes, hold, seconds));
    };
    EXPECT_TRUE(holding(96, 20).breach) << hold;
    const Ran within = holding(20, 0.3);
    EXPECT_EQ(within.exit.code, 0) << hold << within;
  }
}

}  // namespace
}  // namespace cordon::sandbox
