#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "gateway/settings.h"
#include "gateway/turn.h"
#include "outbound/dialer.h"

namespace cordon::net {

// Answers the worker in Cordon's own words, in the provider's shape.
Async<Status> SendTrouble(Connection& worker, const Format& format, Trouble trouble,
                          std::string message);

// Carries one turn to the provider and its reply back. Each side is read only as fast as the other
// takes it, so nothing piles up.
class Relay {
 public:
  // `settle` is called once, when the turn's end is known. That can be before the stream closes.
  Relay(const GatewaySettings& settings, Dialer& dialer, HttpConnection& worker, Turn& turn,
        std::function<void()> settle);

  // `fields` are the worker's. Returns whether its connection can take another request.
  Async<bool> Run(const Fields& fields);

  // Gives up on the provider, because the worker or the run has gone.
  void Abandon(std::string why);

 private:
  Request MakeRequest(const Fields& fields);
  void WatchWorker();
  Async<bool> Exchange(const Request& request);
  Async<bool> PassWhole(Head head);
  Async<bool> PassStream(Head head);
  Async<Status> PassEvents();
  Status TakeEvent(std::string_view event, std::string& out);
  Async<Status> Write(std::string_view bytes);
  Async<bool> Fault(Error error);
  std::string Explain(const Error& error);
  Fields FieldsForWorker(const Head& head) const;
  void End(TurnEnd end);

  const GatewaySettings& settings_;
  Dialer& dialer_;
  HttpConnection& worker_;
  Turn& turn_;
  std::function<void()> settle_;
  std::shared_ptr<HttpConnection> upstream_;
  // Lets a wait that outlives this relay find out.
  std::shared_ptr<Relay*> self_ = std::make_shared<Relay*>(this);
};

}  // namespace cordon::net
