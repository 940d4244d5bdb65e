#include "cordon/supervisor/steering.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <thread>

#include "cordon/base/channel.h"
#include "cordon/base/directory.h"
#include "cordon/supervisor/finish.h"
#include "steering_server.h"
#include "unix_socket.h"

namespace cordon::supervisor {
namespace {

Result<Json> Steer(const Path& socket_path, const Json& request) {
  const Fd socket = CORDON_TRY(ConnectTo(socket_path, std::chrono::seconds(10)));
  // The supervisor asks the kernel whether our standard input is a terminal.
  CORDON_TRY(SendMessage(socket.get(), Dump(request), std::array{STDIN_FILENO}));
  const std::optional<Message> reply = CORDON_TRY(ReceiveMessage(socket.get()));
  if (!reply) return Fail("the run ended before it answered");
  // Calls were within the limit on nesting, but a list of them is deeper.
  return ParseJson(reply->body, 2 * kMaxJsonDepth);
}

}  // namespace

std::vector<Json> WaitingAsks(const journal::StateDirectory& state) {
  std::vector<Json> asks;
  for (const Path& socket : PathsIn(SteeringDirectory(state))) {
    // A socket that does not answer belongs to a run that is just ending.
    for (Json& ask : Steer(socket, {{"verb", "asks"}}).value_or(Json::array())) {
      asks.push_back(std::move(ask));
    }
  }
  std::ranges::sort(asks, {}, [](const Json& ask) { return StringMember(ask, "deadline"); });
  return asks;
}

Status AnswerAsk(const journal::StateDirectory& state, std::string_view id, Consent consent,
                 std::string_view note) {
  const Json request = {
      {"verb", consent == Consent::kGiven ? "approve" : "reject"}, {"id", id}, {"note", note}};
  for (const Path& socket : PathsIn(SteeringDirectory(state))) {
    if (Steer(socket, request).value_or(false) == true) return {};
  }
  return Fail("no ask \"{}\" is waiting; `cordon asks` lists those that are", id);
}

Status StopRun(const journal::StateDirectory& state, const journal::Run& run) {
  const auto live = [&] { return std::ranges::count(state.LiveIds(), run.id) > 0; };
  if (!live()) return Fail("run {} is not running", run.id);
  const Result<Json> reply = Steer(SteeringDirectory(state) / run.id, {{"verb", "stop"}});
  // Any other failure means that the run is ending by itself.
  if (!reply && reply.error().code == EAGAIN) {
    return Fail("run {} does not answer; its supervisor may be suspended", run.id);
  }
  while (live()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    CORDON_TRY(FinishAbandonedRuns(state, CurrentEnvironment()));
  }
  return {};
}

}  // namespace cordon::supervisor
