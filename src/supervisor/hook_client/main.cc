// $CORDON_HOOK: passes standard input to the supervisor and prints its reply. Whatever goes wrong
// blocks the call. It reads no environment and no file, since the worker controls both.
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "bare.h"
#include "protocol.h"

namespace cordon::supervisor {
namespace {

using bare::Call;
using std::string_view_literals::operator""sv;

constexpr int kDenied = 2;

// Not const, or the compiler would take the placeholder for the path.
constinit sockaddr_un address = [] {
  sockaddr_un made{.sun_family = AF_UNIX};
  std::ranges::copy(kSocketPlaceholder, made.sun_path);
  return made;
}();

// Only the pages that are touched cost anything. A rewritten input may be longer than the payload.
struct {
  std::uint32_t length;
  char body[4 * kMaxHookPayload];
} frame;

[[noreturn]] void Exit(int status) {
  while (true) Call(SYS_exit_group, status);
}

// Reads or writes until all is done or the stream ends, and gives the count, or -1.
long Transfer(long call, long fd, const void* bytes, std::size_t size) {
  std::size_t done = 0;
  while (done < size) {
    const long count = Call(call, fd, static_cast<const char*>(bytes) + done, size - done);
    if (count < 0) return -1;
    if (count == 0) break;
    done += count;
  }
  return static_cast<long>(done);
}

bool TransferAll(long call, long fd, const void* bytes, std::size_t size) {
  return Transfer(call, fd, bytes, size) == static_cast<long>(size);
}

bool Print(int stream, std::span<const char> text) {
  return TransferAll(SYS_write, stream, text.data(), text.size());
}

void Require(bool holds, std::string_view otherwise) {
  if (holds) return;
  Print(STDERR_FILENO, "denied, because Cordon's supervisor gave no verdict: "sv);
  Print(STDERR_FILENO, otherwise);
  Exit(kDenied);
}

void ComposeRequest(const char* dialect) {
  std::size_t size = 0;
  for (; size < kMaxDialectName && dialect[size] != '\0'; ++size) frame.body[size] = dialect[size];
  const long payload = Transfer(SYS_read, STDIN_FILENO, &frame.body[size + 1], kMaxHookPayload + 1);
  Require(payload >= 0, "standard input cannot be read\n"sv);
  if (std::cmp_less_equal(payload, kMaxHookPayload)) size += 1 + payload;
  frame.length = static_cast<std::uint32_t>(size);
}

long Connect() {
  const long socket = Call(SYS_socket, AF_UNIX, SOCK_STREAM, 0);
  const timeval patience{.tv_sec = kHookPatienceSeconds};
  Require(
      Call(SYS_setsockopt, socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
          Call(SYS_setsockopt, socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0 &&
          Call(SYS_connect, socket, &address, sizeof address) == 0,
      "it cannot be reached\n"sv);
  return socket;
}

std::span<const char> AskSupervisor() {
  constexpr auto kSilent = "it closed the connection, or was silent for too long\n"sv;
  const long socket = Connect();
  Require(TransferAll(SYS_write, socket, &frame, sizeof frame.length + frame.length), kSilent);
  frame.length = 0;
  while (frame.length == 0) {
    Require(TransferAll(SYS_read, socket, &frame.length, sizeof frame.length), kSilent);
  }
  Require(frame.length <= sizeof frame.body, "the reply is too long\n"sv);
  Require(TransferAll(SYS_read, socket, &frame.body, frame.length), kSilent);
  // It has the number of a standard stream if the caller closed one.
  Call(SYS_close, socket);
  return {frame.body, frame.length};
}

int Relay(const bare::Arguments& arguments) {
  if (arguments.count != 2) {
    Print(STDERR_FILENO, "usage: $CORDON_HOOK DIALECT\n"sv);
    return kDenied;
  }
  // Death by a signal is a failed hook, which some harnesses take as leave to go ahead.
  const std::uint64_t broken_pipe = 1U << (SIGPIPE - 1);
  Call(SYS_rt_sigprocmask, SIG_BLOCK, &broken_pipe, 0, sizeof broken_pipe);

  ComposeRequest(arguments.words[1]);
  const std::span<const char> reply = AskSupervisor();
  const auto parting = std::ranges::find(reply.subspan(1), '\0');
  Require(parting != reply.end(), "the reply is malformed\n"sv);
  const bool printed = Print(STDOUT_FILENO, {reply.begin() + 1, parting});
  Print(STDERR_FILENO, {parting + 1, reply.end()});
  // The output may have held a rewrite or the denial itself.
  return printed ? static_cast<unsigned char>(reply.front()) : kDenied;
}

}  // namespace
}  // namespace cordon::supervisor

void cordon::bare::Start(const Arguments& arguments) {
  supervisor::Exit(supervisor::Relay(arguments));
}
