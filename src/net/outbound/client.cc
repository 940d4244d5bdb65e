#include "outbound/client.h"

#include "outbound/dialer.h"

namespace cordon::net {
namespace {

Async<Result<Response>> FetchWhole(Dialer& dialer, const Request& request, ResponseBounds bounds) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + bounds.time;
  while (true) {
    auto connection = dialer.Take(request.url);
    const bool kept = connection->socket().is_open();
    connection->ExpireAfter(std::chrono::ceil<Duration>(deadline - Clock::now()));
    const Status opened = co_await dialer.Open(*connection, request.url);
    if (!opened) co_return Failure(opened.error());

    auto head = co_await dialer.Send(*connection, request);
    if (!head && kept && head.error().code != ETIMEDOUT && head.error().code != EBADMSG) continue;
    if (!head) co_return Failure(head.error());
    auto body = co_await connection->ReadBody(bounds.body_size);
    if (!body) co_return Failure(body.error());
    dialer.Keep(request.url, std::move(connection));
    co_return Response{head->status, std::move(head->fields), *std::move(body)};
  }
}

Async<void> FetchThenCall(std::shared_ptr<Dialer> dialer, Request request, ResponseBounds bounds,
                          std::function<void(Result<Response>)> done) {
  auto response = co_await FetchWhole(*dialer, request, bounds);
  done(std::move(response));
}

}  // namespace

HttpClient::HttpClient(asio::io_context& io, OutboundSettings settings)
    : io_(io), dialer_(std::make_shared<Dialer>(io, std::move(settings))) {}

void HttpClient::Fetch(Request request, ResponseBounds bounds,
                       std::function<void(Result<Response>)> done) {
  Spawn(io_, FetchThenCall(dialer_, std::move(request), bounds, std::move(done)));
}

}  // namespace cordon::net
