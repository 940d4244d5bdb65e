#include "cordon/supervisor/hook_client.h"

#include <unistd.h>

#include <csignal>

#include "cordon/base/channel.h"
#include "hook_wire.h"
#include "unix_socket.h"

namespace cordon::supervisor {
namespace {

Result<harness::HookReply> AskSupervisor(std::string_view dialect) {
  const std::optional<std::string> payload = CORDON_TRY(ReadPayload(STDIN_FILENO));
  const Fd socket = CORDON_TRY(ConnectTo(kHookSocket, kHookPatience));
  CORDON_TRY(SendMessage(socket.get(), EncodeRequest({dialect, payload})));
  while (const std::optional<Message> message = CORDON_TRY(ReceiveMessage(socket.get()))) {
    if (message->body.empty()) continue;
    if (auto reply = DecodeReply(message->body)) return std::move(*reply);
    return Fail("the reply is malformed");
  }
  return Fail("the connection was closed");
}

}  // namespace

int HookClientMain(std::span<char* const> arguments) {
  if (arguments.size() != 1) return Deliver(harness::Refusal("usage: $CORDON_HOOK DIALECT"));
  const Result<harness::HookReply> reply = AskSupervisor(arguments.front());
  if (reply) return Deliver(*reply);
  return Deliver(harness::Refusal(fmt::format(
      "denied, because Cordon's supervisor gave no verdict: {}", reply.error().message)));
}

int Deliver(const harness::HookReply& reply) {
  // Death by a signal is a failed hook, which some harnesses take as leave to go ahead.
  ::signal(SIGPIPE, SIG_IGN);
  const bool printed = WriteAll(STDOUT_FILENO, reply.out).has_value();
  std::ignore = WriteAll(STDERR_FILENO, reply.err);
  // The output may have held a rewrite or the denial itself.
  return printed ? reply.exit_code : harness::Refusal("").exit_code;
}

}  // namespace cordon::supervisor
