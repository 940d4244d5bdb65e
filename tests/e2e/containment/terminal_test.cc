#include <pty.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "contained.h"

namespace cordon::test {
namespace {

// A person at a terminal, on which a shell with job control runs a script.
class AtATerminal : public OnEachBackEnd {
 public:
  ~AtATerminal() override {
    if (shell_ <= 0) return;
    master_.Reset();
    ::kill(shell_, SIGKILL);
    ::waitpid(shell_, nullptr, 0);
  }

 protected:
  // The script is followed by a line that tells its status and whether the modes are as before.
  void Begin(const std::string& script) {
    const std::string whole = "set -m; modes=$(stty -g)\n" + script +
                              "\nstatus=$?; [ $modes = $(stty -g) ] && echo restored $status; read";
    const winsize size{.ws_row = 24, .ws_col = 80};
    int master = -1;
    shell_ = ::forkpty(&master, nullptr, nullptr, &size);
    if (shell_ == 0) {
      std::filesystem::current_path(cwd);
      for (const auto& [name, value] : environment) ::setenv(name.c_str(), value.c_str(), 1);
      ::execlp("bash", "bash", "-c", whole.c_str(), nullptr);
      ::_exit(127);
    }
    master_.Reset(master);
    ::fcntl(master, F_SETFL, O_NONBLOCK);
  }

  void Type(std::string_view keys) const { Must(WriteAll(master_.get(), keys)); }

  void Resize(unsigned short rows, unsigned short columns) const {
    const winsize size{.ws_row = rows, .ws_col = columns};
    ::ioctl(master_.get(), TIOCSWINSZ, &size);
  }

  // After whatever was seen last.
  testing::AssertionResult Sees(std::string_view text) {
    const bool seen = Eventually([&] {
      char block[4096];
      for (ssize_t count = 0; (count = ::read(master_.get(), block, sizeof block)) > 0;) {
        screen_.append(block, count);
      }
      return screen_.find(text) != std::string::npos;
    });
    if (!seen) return testing::AssertionFailure() << "the screen shows: " << screen_;
    screen_.erase(0, screen_.find(text) + text.size());
    return testing::AssertionSuccess();
  }

 private:
  pid_t shell_ = -1;
  Fd master_;
  std::string screen_;
};

TEST_P(AtATerminal, TheWorkerHasATerminalOfItsOwn) {
  Begin("device='stat -Lc %d:%i /dev/stdin'; [ $($device) != $(" + Exec() + "$device) ] && " +
        Exec() + "sh -c 'test -t 0 -a -t 1 -a -t 2 && echo own >/dev/tty'");
  EXPECT_TRUE(Sees("own\r\n"));
  EXPECT_TRUE(Sees("restored 0"));
}

TEST_P(AtATerminal, AShellHasJobControl) {
  Begin(Exec() + "env PS1=prompt: bash --norc");
  ASSERT_TRUE(Sees("prompt:"));
  Type("perl -le '$SIG{CONT} = sub { print 7*8 }; print 6*7; sleep 1 while 1'\r");
  ASSERT_TRUE(Sees("42\r\n"));
  Type("\x1a");
  ASSERT_TRUE(Sees("Stopped"));
  Type("fg\r");
  ASSERT_TRUE(Sees("56\r\n"));
  Type("\x03");
  ASSERT_TRUE(Sees("prompt:"));
  Type("exit 4\r");
  EXPECT_TRUE(Sees("restored 4"));
}

TEST_P(AtATerminal, TheSizeFollowsTheWindow) {
  Begin(Exec() + "sh -c 'trap \"stty size; exit\" WINCH; stty size; while :; do sleep 0.1; done'");
  ASSERT_TRUE(Sees("24 80"));
  Resize(50, 132);
  EXPECT_TRUE(Sees("50 132"));
}

TEST_P(AtATerminal, AllOutputArrivesAndModesAreRestoredAfterAKill) {
  Begin(Exec() + "sh -c 'stty -echo; seq 30000; kill -KILL $$'");
  EXPECT_TRUE(Sees("29999\r\n30000\r\n"));
  EXPECT_TRUE(Sees("restored 137"));
}

TEST_P(AtATerminal, ModesAreRestoredAtTheTimeLimit) {
  Begin(Exec({"--time", "1s"}) + "sleep 600");
  EXPECT_TRUE(Sees("restored 124"));
}

TEST_P(AtATerminal, InAPipelineLinesAndTheEndOfInputArrive) {
  Begin(Exec() + "sh -c 'test -t 0 -a ! -t 1 && echo up >&2 && cat' | od -An -c");
  ASSERT_TRUE(Sees("up\r\n"));
  Type("ab\r\x04");
  EXPECT_TRUE(Sees("a   b  \\n"));
  EXPECT_TRUE(Sees("restored 0"));
}

TEST_P(AtATerminal, CtrlCArrivesWhenInputIsNotTheTerminal) {
  Begin(Exec() + "sh -c 'trap \"exit 6\" INT; echo up; while :; do sleep 0.1; done' </dev/null");
  ASSERT_TRUE(Sees("up\r\n"));
  Type("\x03");
  EXPECT_TRUE(Sees("restored 6"));
}

TEST_P(AtATerminal, CtrlZSuspendsTheWorkerWithCordon) {
  Begin(Exec() + R"(sh -c 'trap "exit 8" CONT; echo up; while :; do sleep 0.1; done' </dev/null)" +
        "\necho suspended; fg >/dev/null");
  ASSERT_TRUE(Sees("up\r\n"));
  Type("\x1a");
  EXPECT_TRUE(Sees("suspended"));
  EXPECT_TRUE(Sees("restored 8"));
}

TEST_P(AtATerminal, InTheBackgroundItLeavesTheKeysAloneUntilBroughtForward) {
  Begin(Exec() +
        "sh -c 'echo up; read line; echo worker got $line' &\n"
        "read line; echo shell got $line; fg >/dev/null");
  ASSERT_TRUE(Sees("up\r\n"));
  Type("one\r");
  ASSERT_TRUE(Sees("shell got one"));
  Type("two\r");
  EXPECT_TRUE(Sees("worker got two"));
  EXPECT_TRUE(Sees("restored 0"));
}

CORDON_ON_EACH_BACK_END(AtATerminal);

}  // namespace
}  // namespace cordon::test
