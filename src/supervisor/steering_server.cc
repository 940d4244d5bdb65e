#include "steering_server.h"

#include <memory>
#include <utility>

#include "cordon/base/channel.h"
#include "cordon/base/json_members.h"
#include "cordon/base/log.h"
#include "person.h"
#include "unix_socket.h"

namespace cordon::supervisor {

Path SteeringDirectory(const journal::StateDirectory& state) {
  return state.path() / "control";
}

Result<Fd> ListenForSteering(const journal::StateDirectory& state, std::string_view name) {
  CORDON_TRY(MakeDirectories(SteeringDirectory(state)));
  return ListenAt(SteeringDirectory(state) / name);
}

// The peer is the operator's own command, which sends its request whole and reads the reply at
// once. So these calls may block, with a short limit in case it has been suspended.
Status AnswerSteering(int socket, const SteeringHandler& obey) {
  CORDON_TRY(SetPatience(socket, std::chrono::seconds(1)));
  const std::optional<Message> message = CORDON_TRY(ReceiveMessage(socket));
  if (!message) return {};
  const int their_stdin = message->descriptors.empty() ? -1 : message->descriptors.front().get();
  const Json request = CORDON_TRY(ParseJson(message->body));
  return SendMessage(socket, Dump(obey(request, CORDON_TRY(Peer(socket, their_stdin)))));
}

SteeringServer::SteeringServer(boost::asio::io_context& io, Fd listener, std::string run,
                               Asks& asks, Stop stop)
    : acceptor_(io, boost::asio::local::stream_protocol(), listener.Release()),
      run_(std::move(run)),
      asks_(asks),
      stop_(std::move(stop)) {
  AcceptNext();
}

void SteeringServer::AcceptNext() {
  acceptor_.async_accept([this](boost::system::error_code error, Socket accepted) {
    if (error) return;
    auto socket = std::make_shared<Socket>(std::move(accepted));
    socket->async_wait(Socket::wait_read, [this, socket](boost::system::error_code failed) {
      if (failed) return;
      socket->native_non_blocking(false);
      const Status served =
          AnswerSteering(socket->native_handle(), std::bind_front(&SteeringServer::Obey, this));
      if (!served) log::Debug("{}", served.error().message);
    });
    AcceptNext();
  });
}

Json SteeringServer::Obey(const Json& request, const journal::Person& person) {
  const std::string_view verb = StringMember(request, "verb");
  if (verb == "asks") {
    Json list = asks_.List();
    for (Json& ask : list) ask["run"] = run_;
    return list;
  }
  if (verb == "approve" || verb == "reject") {
    return asks_.Answer({.outcome = verb == "approve" ? journal::AskOutcome::kApproved
                                                      : journal::AskOutcome::kRejected,
                         .id = TextOf(request, "id"),
                         .approver = person,
                         .note = TextOf(request, "note")});
  }
  if (verb != "stop" || !stop_) return false;
  stop_(person);
  return true;
}

}  // namespace cordon::supervisor
