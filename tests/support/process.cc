#include "support/process.h"

#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

namespace cordon {

std::ostream& operator<<(std::ostream& stream, const Finished& finished) {
  return stream << "exit " << finished.exit_code << "\n--- stdout\n"
                << finished.out << "--- stderr\n"
                << finished.err;
}

namespace test {
namespace {

std::vector<char*> NullTerminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

bool Eventually(const std::function<bool()>& condition, Duration deadline) {
  const auto end = std::chrono::steady_clock::now() + deadline;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > end) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

Background::Background(const Subprocess& subprocess) {
  Put(streams_ / "in", subprocess.input);
  Put(streams_ / "out", "");
  Put(streams_ / "err", "");
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  ::posix_spawn_file_actions_addopen(&actions, 0, (streams_ / "in").c_str(), O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&actions, 1, (streams_ / "out").c_str(), O_WRONLY, 0);
  ::posix_spawn_file_actions_addopen(&actions, 2, (streams_ / "err").c_str(), O_WRONLY, 0);
  if (subprocess.input_fd >= 0) {
    ::posix_spawn_file_actions_adddup2(&actions, subprocess.input_fd, 0);
  }
  if (!subprocess.directory.empty()) {
    ::posix_spawn_file_actions_addchdir_np(&actions, subprocess.directory.c_str());
  }
  posix_spawnattr_t attributes;
  sigset_t all;
  ::sigfillset(&all);
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setsigdefault(&attributes, &all);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> argv = subprocess.argv;
  std::vector<std::string> assignments = Assignments(subprocess.environment);
  const Path program = FindOnPath(argv.front(), subprocess.environment).value_or(argv.front());
  const int error = ::posix_spawn(&pid_, program.c_str(), &actions, &attributes,
                                  NullTerminated(argv).data(), NullTerminated(assignments).data());
  ::posix_spawn_file_actions_destroy(&actions);
  ::posix_spawnattr_destroy(&attributes);
  if (error != 0) Must(Status(FailCode(error, "cannot run " + argv.front())));
}

Background::~Background() {
  if (pid_ < 0) return;
  ::kill(-pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

bool Background::AwaitOutput(std::string_view text) const {
  return Eventually([&] { return out().find(text) != std::string::npos; });
}

void Background::Signal(int number) const {
  if (pid_ > 0) ::kill(pid_, number);
}

Finished Background::Wait() {
  if (pid_ < 0) throw std::logic_error("already waited for");
  int status = 0;
  ::waitpid(std::exchange(pid_, -1), &status, 0);
  return {ExitCodeOf(status), out(), err()};
}

}  // namespace test
}  // namespace cordon
