#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>

#include "cordon/base/channel.h"
#include "cordon/sandbox/confine.h"
#include "fixture.h"

namespace cordon::sandbox {
namespace {

using journal::ControlState;
using test::ErrorOf;
using test::Must;
using testing::HasSubstr;
using LaunchTest = SandboxTest;

TEST_F(LaunchTest, ReportsEveryControlAndTheExitCode) {
  const Ran ran = Sh("id -u; uname -n; pwd; exit 7");
  EXPECT_EQ(ran.exit.code, 7) << ran;
  EXPECT_EQ(ran.output, "1000\ncordon\n" + work.native() + "\n");
  for (const char* name :
       {"user_namespace", "pid_namespace", "mount_namespace", "network_namespace", "ipc_namespace",
        "uts_namespace", "cgroup_namespace", "descriptors", "filesystem", "private_proc",
        "scratch_limit", "capabilities", "seccomp"}) {
    EXPECT_EQ(ran.Control(name).state, ControlState::kAttached) << name;
    EXPECT_NE(ran.Control(name).mechanism, "") << name;
  }
  for (const char* name : {"memory_limit", "process_limit", "mask_watch", "private_terminal"}) {
    EXPECT_EQ(ran.Control(name).state, ControlState::kNotRequested) << name;
  }
  for (const journal::Control& control : ran.controls) {
    EXPECT_THAT(control.detail, testing::Not(HasSubstr("ended before"))) << control.name;
  }
}

TEST_F(LaunchTest, TellsASignalFromAnExitCode) {
  EXPECT_EQ(Sh("exit 9").exit.code, 9);
  EXPECT_EQ(Sh("kill -KILL $$").exit.code, 137);
}

TEST_F(LaunchTest, SaysWhyAProgramCouldNotRun) {
  plan.argv = {"no-such-program"};
  const Exit missing = Launch().exit;
  EXPECT_EQ(missing.code, 127);
  EXPECT_THAT(missing.problem, HasSubstr("no-such-program"));

  test::Put(work / "data", "");
  plan.argv = {"./data"};
  EXPECT_EQ(Launch().exit.code, 126);
  EXPECT_EQ(Sh("exit 127").exit.problem, "");
}

TEST_F(LaunchTest, AFailedStepNamesItsControlPathAndError) {
  plan.mounts.push_back({"/data", Bind{scratch / "absent"}});
  EXPECT_EQ(Sh("touch ran").refusal, "filesystem: cannot bind " + (scratch / "absent").native() +
                                         ": open_tree: No such file or directory");
  EXPECT_FALSE(std::filesystem::exists(work / "ran"));
}

TEST_F(LaunchTest, OnlySomeControlsCanBeWaived) {
  plan.argv = {"true"};
  plan.waived = {"landlok"};
  EXPECT_THAT(ErrorOf(Sandbox::Create(plan, {})), HasSubstr("no control has that name"));
  plan.waived = {"network_namespace"};
  EXPECT_THAT(ErrorOf(Sandbox::Create(plan, {})), HasSubstr("no containment without it"));

  plan.waived = {"landlock", "uts_namespace", "private_proc"};
  const Ran ran = Sh("readlink /proc/self/exe");
  EXPECT_THAT(ran.output, HasSubstr("/readlink")) << ran;
  for (const auto& name : plan.waived) EXPECT_EQ(ran.Control(name).state, ControlState::kWaived);
}

TEST_F(LaunchTest, ListenersAreMadeInsideAndServedOutside) {
  plan.listeners = {{"hook", UnixListener{"/run/cordon/hook"}}, {"web", LoopbackListener{80}}};
  const auto answer = [](Sandbox&, Readiness& readiness) {
    for (const char* name : {"hook", "web"}) {
      pollfd listener{readiness.listeners.at(name).get(), POLLIN};
      ASSERT_EQ(::poll(&listener, 1, 60'000), 1);
      Must(WriteAll(Fd(::accept(listener.fd, nullptr, nullptr)).get(), name));
    }
  };
  const Ran ran = Sh(R"(perl -MIO::Socket -e '
      print IO::Socket::UNIX->new("/run/cordon/hook")->getline;
      print IO::Socket::INET->new("127.0.0.1:80")->getline'; rm -f /run/cordon/hook 2>/dev/null)",
                     answer);
  EXPECT_EQ(ran.output, "hookweb") << ran;
  EXPECT_EQ(ran.exit.code, 1);
}

TEST_F(LaunchTest, TheWorkerStartsWithDefaultSignals) {
  InChildProcess([&] {
    ::signal(SIGPIPE, SIG_IGN);
    sigset_t blocked;
    ::sigfillset(&blocked);
    ::sigprocmask(SIG_BLOCK, &blocked, nullptr);
    plan.argv = {"grep", "-cE", "^Sig(Blk|Ign):.0+[018]*0000000$", "/proc/self/status"};
    EXPECT_EQ(Launch().output, "2\n");
  });
}

TEST_F(LaunchTest, ASignalReachesTheWorkersHandler) {
  const Ran ran = Sh("trap 'exit 3' TERM; echo up; while :; do sleep 0.1; done",
                     [&](Sandbox& sandbox, Readiness&) {
                       EXPECT_TRUE(AwaitOutput("up"));
                       sandbox.Signal(SIGTERM);
                     });
  EXPECT_EQ(ran.exit.code, 3) << ran;
}

TEST_F(LaunchTest, KillEndsAWorkerThatIgnoresSignals) {
  const Ran ran = Sh("trap '' TERM; echo up; sleep 600", [&](Sandbox& sandbox, Readiness&) {
    EXPECT_TRUE(AwaitOutput("up"));
    sandbox.Kill();
  });
  EXPECT_EQ(ran.exit.code, 137) << ran;
}

TEST_F(LaunchTest, Pid1WakesOnlyToSampleMemory) {
  // A few wake-ups may be left over from starting the worker.
  plan.argv = {"perl", "-e", R"(
      sub naps { open my $f, "/proc/1/status"; (join "", <$f>) =~ /^voluntary\D+(\d+)/m; $1 + 0 }
      my ($before, $left) = (naps, $ARGV[0]);
      select undef, undef, undef, 0.1 while naps() - $before < 4 && $left--;
      print naps() - $before < 4 ? "asleep" : "awake")",
               "6"};
  EXPECT_EQ(Launch().output, "asleep");
  plan.limits.memory = 1 << 30;
  plan.argv.back() = "600";
  const Ran limited = Launch();
  EXPECT_EQ(limited.output,
            limited.Control("memory_limit").mechanism == "sampling" ? "awake" : "asleep");
}

TEST_F(LaunchTest, ASandboxThatIsDroppedRunsNothing) {
  plan.argv = {"touch", "ran"};
  Fd init;
  {
    Sandbox sandbox = Must(Sandbox::Create(plan, {}));
    sandbox.AwaitReady();
    init = Must(Duplicate(sandbox.pidfd()));
  }
  pollfd gone{init.get(), POLLIN};
  EXPECT_EQ(::poll(&gone, 1, 0), 1);
  EXPECT_FALSE(std::filesystem::exists(work / "ran"));
}

TEST_F(LaunchTest, ADirectoryIsRefusedAsAStream) {
  plan.argv = {"true"};
  const Fd directory = Must(Open(scratch.path(), O_RDONLY));
  const Ran ran{.controls =
                    Must(Sandbox::Create(plan, {.in = directory.get()})).AwaitReady().controls};
  EXPECT_EQ(ran.Control("descriptors").state, ControlState::kFailed);
}

TEST_F(LaunchTest, AConfinedSupervisorKeepsOnlyWhatItNeeds) {
  test::Put(scratch / "secret", "s");
  test::Put(scratch / "named", "n");
  InChildProcess([&] {
    const Fd open = Must(Open(scratch / "log", O_WRONLY | O_CREAT, 0600));
    const Path readable[] = {scratch / "named", scratch / "absent"};
    EXPECT_TRUE(ReadFile(scratch / "secret", 9));
    EXPECT_THAT(ConfineSupervisor(readable).mechanism, HasSubstr("Landlock"));
    EXPECT_FALSE(ReadFile(scratch / "secret", 9));
    EXPECT_FALSE(WriteFile(scratch / "new", ""));
    EXPECT_FALSE(RunSubprocess({.argv = {"/bin/true"}}));
    EXPECT_TRUE(ReadFile(scratch / "named", 9));
    EXPECT_TRUE(Open("/etc/passwd", O_RDONLY));
    EXPECT_TRUE(WriteAll(open.get(), "line"));
  });
}

TEST_F(LaunchTest, TheWaitForASocketEnds) {
  const auto [source, init] = Must(MakeSocketPair(SOCK_STREAM));
  EXPECT_FALSE(TakeSocket(source.get()));
  Must(SendMessage(init.get(), "", std::array{init.get()}));
  EXPECT_TRUE(TakeSocket(source.get()));
}

}  // namespace
}  // namespace cordon::sandbox
