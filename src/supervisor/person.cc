#include "person.h"

#include <sys/socket.h>
#include <unistd.h>

#include "cordon/base/file.h"
#include "cordon/base/text.h"

namespace cordon::supervisor {
namespace {

bool HasControllingTerminal(pid_t pid) {
  const Result<std::string> stat = ReadFile(fmt::format("/proc/{}/stat", pid), 4096);
  if (!stat) return false;
  // "pid (name) state ppid pgrp session tty_nr ...", where the name can hold anything.
  const auto fields = Split(std::string_view(*stat).substr(stat->rfind(')') + 1), ' ');
  return fields.size() > 5 && fields[5] != "0";
}

// A script started from a terminal still has a controlling one, but seldom reads from it.
journal::Person Describe(uid_t uid, pid_t pid, int input) {
  return {.uid = uid, .pid = pid, .terminal = ::isatty(input) == 1 && HasControllingTerminal(pid)};
}

}  // namespace

journal::Person Self() {
  return Describe(::getuid(), ::getpid(), STDIN_FILENO);
}

Result<journal::Person> Peer(int socket, int their_stdin) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
    return FailErrno("cannot identify the caller");
  }
  return Describe(peer.uid, peer.pid, their_stdin);
}

}  // namespace cordon::supervisor
