#include <csignal>

#include "contained.h"

namespace cordon::test {
namespace {

class Processes : public OnEachBackEnd {
 protected:
  // Leaves a daemon, which holds a lock for as long as it lives.
  static constexpr const char* kDaemon =
      "exec 9>lock; flock 9; setsid sh -c 'trap \"\" TERM HUP; exec sleep 600' >/dev/null 2>&1 & ";

  bool DaemonLives() const { return Outside("flock -n lock true").exit_code != 0; }
  Subprocess Running(const std::string& script) const {
    return CordonCommand({"exec", "--", "sh", "-c", script});
  }
};

TEST_P(Processes, TheExitStatusComesBack) {
  EXPECT_EQ(Inside("exit 42").exit_code, 42);
  EXPECT_EQ(Inside("kill -SEGV $$").exit_code, 128 + SIGSEGV);
  EXPECT_EQ(Cordon({"exec", "--", "./absent"}).exit_code, 127);
  EXPECT_EQ(Cordon({"exec", "--", "./README.md"}).exit_code, 126);
}

TEST_P(Processes, SignalsReachTheWorkersHandler) {
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
    Background run(Running(fmt::format(
        "trap 'echo handled; exit 3' {}; echo up; while :; do sleep 0.1; done", number)));
    ASSERT_TRUE(run.AwaitOutput("up"));
    run.Signal(number);
    const Finished finished = run.Wait();
    EXPECT_EQ(finished.out, "up\nhandled\n");
    EXPECT_EQ(finished.exit_code, 3) << finished;
  }
}

TEST_P(Processes, NothingOutlivesARun) {
  ASSERT_EQ(Inside(std::string(kDaemon) + "true").exit_code, 0);
  EXPECT_FALSE(DaemonLives());

  const pid_t daemon = std::stoi(Sh(std::string(kDaemon) + "echo $!"));
  EXPECT_TRUE(DaemonLives());
  ::kill(daemon, SIGKILL);
}

TEST_P(Processes, NothingOutlivesAKilledSupervisor) {
  Background run(Running(std::string(kDaemon) + "echo up; sleep 600"));
  ASSERT_TRUE(run.AwaitOutput("up"));
  EXPECT_TRUE(DaemonLives());
  run.Signal(SIGKILL);
  EXPECT_TRUE(Eventually([&] { return !DaemonLives() && !RunEnded().is_null(); }));
}

TEST_P(Processes, OrphansAreReaped) {
  EXPECT_EQ(Inside("orphan=$(sh -c 'true & echo $!'); "
                   "timeout 60 sh -c \"while [ -e /proc/$orphan ]; do sleep 0.01; done\"")
                .exit_code,
            0);
}

TEST_P(Processes, StreamsAreBinaryClean) {
  std::string bytes;
  for (int i = 0; i < 300'000; ++i) bytes += static_cast<char>(i * 7);
  Put(scratch / "in", bytes, 0600);
  environment["IN"] = scratch / "in";
  EXPECT_TRUE(Outside("cat $IN | " + Exec() + "cat | cat").out == bytes);
  Sh(Exec() + "cat /dev/stdin <$IN >$IN.copy");
  EXPECT_TRUE(Get(scratch / "in.copy") == bytes);
}

TEST_P(Processes, PipesAreHandedOnAsTheyAre) {
  const std::string name = "readlink /proc/self/fd/1";
  EXPECT_EQ(Sh("{ " + name + "; " + Exec() + name + "; } | uniq | wc -l"), "1");
  EXPECT_EQ(Sh("(" + Exec() + "yes; echo $? >~/status) | head -n1; cat ~/status"), "y\n141");
}

TEST_P(Processes, TheStreamsOpenByName) {
  const std::string script = Exec() + "sh -c 'echo a >>/dev/stdout; echo b >>/dev/stderr'";
  EXPECT_EQ(Sh(script + " 2>&1 | cat"), "a\nb");
  EXPECT_EQ(Sh("echo old >~/log; " + script + " >>~/log 2>&1; cat ~/log"), "old\na\nb");
}

TEST_P(Processes, TheMemoryLimitNamesItself) {
  const std::string script = "perl -e '$x = 1; $x x= 80e6; sleep $ARGV[0]' ";
  const Finished finished =
      Inside(script + "60", {"-p", SaveProfile("extends = 'exec'\n[limits]\nmemory = '32M'")});
  EXPECT_EQ(finished.exit_code, 123) << finished;
  EXPECT_EQ(RunEnded()["cause"]["code"], "memory_limit");
  EXPECT_EQ(Inside(script + "0").exit_code, 0);
}

TEST_P(Processes, NodeStartsUnderLimits) {
  const std::string profile =
      SaveProfile("extends = 'exec'\n[limits]\nmemory = '256M'\nprocesses = 64");
  const Finished finished = Inside("node -p 40+2", {"-p", profile});
  EXPECT_EQ(finished.out, "42\n") << finished;
}

CORDON_ON_EACH_BACK_END(Processes);

}  // namespace
}  // namespace cordon::test
