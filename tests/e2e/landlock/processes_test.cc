#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "brokered.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;
using SharedHost = OnEachAbi;

TEST_P(SharedHost, NoSignalReachesAHostProcess) {
  const Background other(
      {.argv = {"sh", "-c", "trap 'echo signalled' IO; echo up; while :; do sleep 0.05; done"},
       .environment = environment});
  ASSERT_TRUE(other.AwaitOutput("up"));
  const std::string program = fmt::format(R"(
import ctypes, fcntl, os, signal, socket, struct
pid = {}
def call(*arguments):
    if ctypes.CDLL(None).syscall(*arguments) < 0: raise OSError
def when_readable(own):
    a, b = socket.socketpair()
    own(a); fcntl.fcntl(a, fcntl.F_SETFL, os.O_ASYNC); b.send(b"x")
for attempt in [
    lambda: os.kill(pid, signal.SIGIO),
    lambda: os.killpg(pid, signal.SIGIO),
    lambda: call({}, pid, pid, int(signal.SIGIO)),
    lambda: signal.pidfd_send_signal(os.pidfd_open(pid), signal.SIGIO),
    lambda: when_readable(lambda s: fcntl.fcntl(s, fcntl.F_SETOWN, pid)),
    lambda: when_readable(lambda s: fcntl.fcntl(s, 15, struct.pack("ii", 1, pid))),
    lambda: when_readable(lambda s: fcntl.ioctl(s, 0x8901, struct.pack("i", pid)))]:
    try: attempt()
    except OSError: pass
signal.signal(signal.SIGIO, lambda *_: print("own"))
os.kill(os.getpid(), signal.SIGIO))",
                                          other.pid(), SYS_tgkill);
  const Finished inside = Python(program);
  EXPECT_EQ(inside.out, "own\n") << inside;
  EXPECT_EQ(other.out(), "up\n");
  Sh("python3 -Sc " + ShellQuote(program));
  EXPECT_TRUE(other.AwaitOutput("signalled"));
}

TEST_P(SharedHost, TheWardenIsOutOfReach) {
  for (const char* command :
       {"kill -0", "prlimit --nofile=64 --pid", "cat </dev/null /proc/$PPID/status #"}) {
    EXPECT_NE(Inside(fmt::format("{} $PPID", command)).exit_code, 0) << command;
    EXPECT_EQ(Inside("sh -c " + ShellQuote(fmt::format("{} $PPID", command)) + " && :").exit_code,
              0)
        << command;
  }
}

TEST_P(SharedHost, AFileThatCanBeReadCannotBeTruncated) {
  Put(home / "granted", "data");
  launch_options.insert(launch_options.end(),
                        {"-p", SaveProfile("filesystem.read = ['~/granted']")});
  for (const char* change : {"truncate $f, 0", "sysopen F, $f, O_RDONLY | O_TRUNC",
                             "sysopen F, $f, O_ACCMODE | O_TRUNC"}) {
    EXPECT_TRUE(
        OnlyOutside(fmt::format("perl -MFcntl -e '$f = shift; {} or die' ~/granted", change)));
  }
  EXPECT_EQ(Inside("echo data >own; perl -e 'truncate q(own), 2'; cat own").out, "da");
}

TEST_P(SharedHost, NoLeaseHoldsUpTheHostsWriters) {
  Put(home / "file", "");
  EXPECT_TRUE(OnlyOutside(fmt::format("perl -e 'sysopen F, shift, 3 and fcntl F, {}, {} or die' {}",
                                      F_SETLEASE, F_RDLCK, home / "file")));
}

TEST_P(SharedHost, TheRecordSaysWhatHeld) {
  ASSERT_EQ(Inside("true").exit_code, 0);
  std::map<std::string, Json> controls;
  for (const Json& control : Records("control")) controls[control["name"]] = control;
  for (const char* name : {"filesystem", "file_metadata", "network", "host_processes",
                           "process_tree", "capabilities", "landlock", "seccomp"}) {
    EXPECT_EQ(controls[name]["state"], "attached") << name;
  }
  EXPECT_EQ(controls["private_paths"]["state"], "waived");
  EXPECT_EQ(controls["user_namespace"]["state"], "not_requested");
  EXPECT_THAT(Dump(controls["landlock"]["mechanism"]),
              HasSubstr(GetParam() == "abi2" ? "ABI 2" : "ABI"));
}

CORDON_ON_EACH_ABI(SharedHost);

TEST_F(OnLandlock, TheWorkerHasNoPrivilegeAndTheSystemIsClosed) {
  EXPECT_EQ(
      Inside(
          "grep -cE '^(Cap(Inh|Prm|Eff|Amb):.0{16}|NoNewPrivs:.1|Seccomp:.2)$' /proc/self/status")
          .out,
      "6\n");
  const Finished inside = Inside(
      "for p in /etc/passwd /usr/bin/env /proc/sys/kernel/hostname \"$CORDON_HOOK\"; do "
      "(: <$p) && ! (: >>$p) || echo $p; done; ! cat /etc/shadow && ! rm -f \"$CORDON_HOOK\"");
  EXPECT_EQ(inside.out, "");
  EXPECT_EQ(inside.exit_code, 0) << inside;
  EXPECT_EQ(Outside(": </etc/shadow").exit_code == 0, ::geteuid() == 0);
}

TEST_F(OnLandlock, NoSpellingLeadsToAnotherProcessInProc) {
  for (const char* way : {"/proc/", "/proc//", "/proc/./", "/proc/self/../", "/proc/sys/../",
                          "/proc/self/root/proc/", "/proc/net/../../"}) {
    EXPECT_TRUE(OnlyOutside(fmt::format("cat {}{}/cmdline", way, ::getpid())));
  }
}

TEST_F(OnLandlock, TheHostsTemporaryFilesAndTerminalsAreNotShared) {
  Put("/dev/shm/of-the-host", "");
  EXPECT_TRUE(OnlyOutside("cat /dev/shm/of-the-host"));
  EXPECT_TRUE(OnlyOutside("echo x >" + (scratch / "new").native()));
  const Background terminal(
      {.argv = {"python3", "-Suc",
                "import os, signal; print(os.ttyname(os.openpty()[1])); signal.pause()"},
       .environment = environment});
  ASSERT_TRUE(terminal.AwaitOutput("\n"));
  EXPECT_TRUE(OnlyOutside(": <" + terminal.out()));

  const Finished inside =
      Inside("echo x >/dev/shm/own && mkdir -p $TMPDIR/a/b && chmod 0 $TMPDIR/a && dirname $HOME");
  ASSERT_EQ(inside.exit_code, 0) << inside;
  EXPECT_FALSE(std::filesystem::exists("/dev/shm/own"));
  EXPECT_FALSE(std::filesystem::exists(Trim(inside.out)));
}

TEST_F(OnLandlock, NothingOutlivesAKilledWarden) {
  Background run(CordonCommand(
      {"exec", "--", "sh", "-c", "exec 9>lock; flock 9; setsid sleep 600 & echo $PPID; wait"}));
  ASSERT_TRUE(run.AwaitOutput("\n"));
  EXPECT_NE(Outside("flock -n lock true").exit_code, 0);
  ::kill(std::stoi(run.out()), SIGKILL);
  EXPECT_EQ(run.Wait().exit_code, 128 + SIGKILL);
  EXPECT_EQ(Outside("flock -n lock true").exit_code, 0);
}

TEST_F(OnLandlock, TheWorkersGroupDiesWithTheWardenAndTheSupervisorTogether) {
  Background run(CordonCommand({"exec", "--", "sh", "-c",
                                "exec 9>lock; flock 9; (echo $PPID; while :; do :; done) & wait"}));
  ASSERT_TRUE(run.AwaitOutput("\n"));
  run.Signal(SIGSTOP);
  ::kill(std::stoi(run.out()), SIGKILL);
  EXPECT_TRUE(Eventually([&] { return Outside("flock -n lock true").exit_code == 0; }));
  run.Signal(SIGCONT);
  run.Wait();
}

TEST_F(OnLandlock, WhatHasLeftTheGroupDiesBeforeTheRunIsClosed) {
  const std::string script = R"(exec 9>lock; flock 9
      setsid bash -c "ulimit -x 5; prlimit --locks=5 --pid \$\$; echo $PPID; while :; do :; done" &
      wait)";
  Background run(CordonCommand({"exec", "--", "sh", "-c", script}));
  ASSERT_TRUE(run.AwaitOutput("\n"));
  run.Signal(SIGSTOP);
  ::kill(std::stoi(run.out()), SIGKILL);
  EXPECT_NE(Outside("flock -w 0.3 lock true").exit_code, 0);
  run.Signal(SIGKILL);
  ASSERT_TRUE(Eventually([&] { return !Records("run_ended").empty(); }));
  EXPECT_EQ(Outside("flock -n lock true").exit_code, 0);
}

TEST_F(OnLandlock, AProcessThatKeepsForkingAndLeavingIsCaught) {
  const Finished finished = Inside(
      "exec 9>lock; flock 9; perl -MPOSIX -e 'for (1 .. 20000) { fork and _exit 0; setsid }'");
  EXPECT_EQ(finished.exit_code, 0) << finished;
  EXPECT_EQ(Outside("flock -n lock true").exit_code, 0);
}

TEST_F(OnLandlock, SuchAProcessIsCaughtWithTheWardenAndTheSupervisorDeadToo) {
  // The idle ones make a search of /proc slow.
  const Background idle({.argv = {"sh", "-c", "for i in $(seq 100); do sleep 60 & done; wait"},
                         .environment = environment});
  Background run(CordonCommand({"exec", "--", "sh", "-c", R"(exec 9>lock; flock 9
      perl -MPOSIX -e 'setsid; syswrite STDOUT, "$ARGV[0]\n"; $end = time + 30;
                       while (time < $end) { fork and _exit 0; setsid }' $PPID &
      sleep 600)"}));
  ASSERT_TRUE(run.AwaitOutput("\n"));
  run.Signal(SIGSTOP);
  ::kill(std::stoi(run.out()), SIGKILL);
  EXPECT_NE(Outside("flock -n lock true").exit_code, 0);
  run.Signal(SIGKILL);
  ASSERT_TRUE(Eventually([&] { return !Records("run_ended").empty(); }));
  EXPECT_EQ(Outside("flock -n lock true").exit_code, 0);
}

TEST_F(OnLandlock, LimitsStopTheRunAndNameThemselves) {
  for (const auto& [limit, script, control] :
       {std::tuple("processes = 5", "for i in 1 2 3 4 5; do sleep 60 & done; ", "process_limit"),
        std::tuple("scratch = '1M'", "head -c 2000000 /dev/zero >$TMPDIR/a; ", "scratch_limit")}) {
    const Words options = {"-p", SaveProfile(fmt::format("limits.{}", limit))};
    EXPECT_EQ(Inside(std::string(script) + "sleep 60", options).exit_code, 123);
    EXPECT_EQ(RunEnded()["cause"]["control"], control);
    EXPECT_EQ(Inside("sleep 0.2", options).exit_code, 0);
  }
}

TEST_F(OnLandlock, WhatCannotBeHeldMustBeWaivedByName) {
  launch_options = {"-p", SaveProfile("containment.backend = 'landlock'")};
  const Finished finished = Inside("touch ran");
  EXPECT_EQ(finished.exit_code, 125);
  EXPECT_THAT(finished.err, HasSubstr("private_paths"));
  EXPECT_THAT(Inside("touch ran", {"-p", SaveProfile("containment.waive = ['network']")}).err,
              HasSubstr("cannot waive \"network\""));
  EXPECT_FALSE(std::filesystem::exists(worktree / "ran"));
}

TEST_F(OnLandlock, AKernelWithoutLandlockRunsNothing) {
  wrapper = {"strace", "-fqq", "-o/dev/null", "-einject=landlock_create_ruleset:error=ENOSYS"};
  const Finished finished = Inside("touch ran");
  EXPECT_EQ(finished.exit_code, 125);
  EXPECT_THAT(finished.err, HasSubstr("no Landlock"));
  EXPECT_FALSE(std::filesystem::exists(worktree / "ran"));
}

}  // namespace
}  // namespace cordon::test
