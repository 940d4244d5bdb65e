#include "gateway/relay.h"

#include <algorithm>

#include <boost/beast/http/status.hpp>
#include <fmt/format.h>

#include "cordon/base/log.h"
#include "gateway/event_stream.h"
#include "gateway/json_text.h"

namespace cordon::net {
namespace {

constexpr Duration kConnectTimeout = std::chrono::seconds(30);
// For the end of a stream whose last event has come.
constexpr Duration kStreamEndTimeout = std::chrono::seconds(2);
// Of an unstreamed reply, and of one event.
constexpr std::size_t kMaxReplySize = 32 << 20;

std::string ResponseHead(int status, const Fields& fields) {
  namespace http = boost::beast::http;
  const std::string_view reason = http::obsolete_reason(http::int_to_status(status));
  // The fields have been through the HTTP parser, which lets in no control character.
  return FormatHead(fmt::format("HTTP/1.1 {} {}", status, reason), fields).value();
}

std::string WholeResponse(int status, Fields fields, std::string_view body) {
  fields.emplace_back("content-length", std::to_string(body.size()));
  return ResponseHead(status, fields).append(body);
}

std::string Chunk(std::string_view bytes) {
  return fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes);
}

Result<Node> ParseReply(std::string_view text) {
  if (Footprint(text) > 4 * kMaxReplySize) return Fail("a reply with too many values");
  auto node = ParseNode(text);
  if (!node || node->is_primitive()) return Fail("a reply that is not JSON of the expected kind");
  return node;
}

bool HasTerminalEvent(const Format& format) {
  return &format == &kAnthropicFormat || &format == &kResponsesFormat;
}

}  // namespace

Async<Status> SendTrouble(Connection& worker, const Format& format, Trouble trouble,
                          std::string message) {
  const ErrorReply reply = format.error(trouble, "Cordon: " + message);
  const bool passing = trouble >= Trouble::kBusy;
  Fields fields = {{"content-type", "application/json"}};
  if (!passing) fields.emplace_back("x-should-retry", "false");
  const std::string response = WholeResponse(reply.status, fields, Serialize(reply.body));
  co_return co_await worker.Write(response);
}

Relay::Relay(const GatewaySettings& settings, Dialer& dialer, HttpConnection& worker, Turn& turn,
             std::function<void()> settle)
    : settings_(settings),
      dialer_(dialer),
      worker_(worker),
      turn_(turn),
      settle_(std::move(settle)) {}

Async<bool> Relay::Run(const Fields& fields) {
  const Request request = MakeRequest(fields);
  upstream_ = dialer_.Take(request.url);
  WatchWorker();
  const bool usable = co_await Exchange(request);
  End(turn_.end);
  dialer_.Keep(request.url, std::move(upstream_));
  if (worker_.socket().is_open()) worker_.socket().cancel();
  co_return usable;
}

void Relay::Abandon(std::string why) {
  if (!settle_) return;
  // Clients hang up on seeing the last event, which is no reason to lose a kept connection.
  if (turn_.end != TurnEnd::kComplete) {
    upstream_->Abort({.message = why});
    if (turn_.error.empty()) turn_.error = std::move(why);
  }
  End(turn_.end);
}

Request Relay::MakeRequest(const Fields& fields) {
  const Endpoint& endpoint = settings_.endpoint;
  Request request{.url = endpoint.Join(turn_.route.path, turn_.route.query),
                  .fields = RequestFieldsToForward(fields),
                  .body = std::move(turn_.text)};
  request.fields.emplace_back("content-type", "application/json");
  request.fields.emplace_back("accept-encoding", "identity");
  for (const auto& [name, value] : endpoint.credentials) {
    // Only the list of beta features can be there already.
    const auto there = std::ranges::find(request.fields, name, &Fields::value_type::first);
    if (there == request.fields.end()) {
      request.fields.emplace_back(name, value);
    } else if (there->second.find(value) == std::string::npos) {
      there->second += "," + value;
    }
  }
  return request;
}

// A provider goes on generating, and billing, for as long as its connection is open.
void Relay::WatchWorker() {
  worker_.socket().async_wait(asio::socket_base::wait_read,
                              [self = std::weak_ptr(self_)](boost::system::error_code) {
                                const auto alive = self.lock();
                                if (!alive || !(*alive)->worker_.HasEnded()) return;
                                (*alive)->Abandon("the worker closed its connection");
                              });
}

Async<bool> Relay::Exchange(const Request& request) {
  upstream_->ExpireAfter(std::min(kConnectTimeout, settings_.profile.timeout));
  const Status opened = co_await dialer_.Open(*upstream_, request.url);
  if (!opened) co_return co_await Fault(opened.error());
  if (!settle_) co_return false;

  turn_.end = TurnEnd::kCut;
  upstream_->ExpireAfter(settings_.profile.timeout);
  auto head = co_await dialer_.Send(*upstream_, request);
  if (!head) co_return co_await Fault(head.error());
  turn_.status = head->status;
  if (head->status / 100 != 2) turn_.end = TurnEnd::kError;

  Status usable;
  if (head->status / 100 == 3) usable = Fail("a redirect, which the key does not follow");
  if (!IsOneOf(FieldValue(head->fields, "content-encoding"), {"", "identity"})) {
    usable = Fail("a compressed reply, which was not asked for");
  }
  if (!usable) co_return co_await Fault(usable.error());

  // ChatGPT's endpoint gives its streams no type.
  const std::string_view type = FieldValue(head->fields, "content-type");
  const bool events = type.starts_with("text/event-stream") || (type.empty() && turn_.draft.stream);
  if (events && head->status / 100 == 2) co_return co_await PassStream(*std::move(head));
  co_return co_await PassWhole(*std::move(head));
}

Async<bool> Relay::PassWhole(Head head) {
  auto body = co_await upstream_->ReadBody(kMaxReplySize);
  if (!body) co_return co_await Fault(body.error());
  ScrubSecret(*body, settings_.endpoint.secret);
  if (turn_.end == TurnEnd::kError) {
    turn_.error = *body;
  } else if (auto reply = ParseReply(*body); !reply) {
    co_return co_await Fault(reply.error());
  } else {
    // Gemini sends the events of a stream as one list, unless it is asked for alt=sse.
    for (const Node& event : ItemsAt(*reply)) turn_.route.format->absorb(event, turn_.reply);
    if (reply->is_object()) turn_.reply.document = *std::move(reply);
    turn_.end = TurnEnd::kComplete;
  }
  const std::string response = WholeResponse(head.status, FieldsForWorker(head), *body);
  const Status written = co_await Write(response);
  co_return written.has_value();
}

Async<bool> Relay::PassStream(Head head) {
  if (FieldValue(head.fields, "content-type").empty()) {
    head.fields.emplace_back("content-type", "text/event-stream");
  }
  Fields fields = FieldsForWorker(head);
  fields.emplace_back("transfer-encoding", "chunked");
  const std::string opening = ResponseHead(head.status, fields);
  Status status = co_await Write(opening);
  if (status) status = co_await PassEvents();

  const Format& format = *turn_.route.format;
  const bool stopped = status && !HasTerminalEvent(format) &&
                       !format.digest(turn_.reply.document).stop_reason.empty();
  if (turn_.end == TurnEnd::kCut && stopped) turn_.end = TurnEnd::kComplete;
  if (turn_.end != TurnEnd::kCut) {
    status = co_await Write("0\r\n\r\n");
    co_return status.has_value();
  }
  if (status) status = Fail("a stream that ended before the reply did");
  // With no last chunk, a client that ignores the event still sees that the body is not whole.
  const std::string event = Chunk(format.error_event("Cordon: " + Explain(status.error())));
  End(TurnEnd::kCut);
  std::ignore = co_await Write(event);
  co_return false;
}

Async<Status> Relay::PassEvents() {
  EventSplitter splitter;
  for (bool more = true; more;) {
    upstream_->ExpireAfter(settle_ ? settings_.profile.timeout : kStreamEndTimeout);
    const auto piece = co_await upstream_->ReadPiece();
    if (!piece) co_return Failure(piece.error());
    upstream_->ExpireNever();
    more = !piece->empty();
    // A last event may lack its empty line.
    splitter.Add(more || splitter.pending() == 0 ? *piece : "\n\n");

    std::string out;
    Status status;
    while (const auto event = status ? splitter.Next() : std::nullopt) {
      status = TakeEvent(*event, out);
    }
    if (splitter.pending() > kMaxReplySize) status = Fail("an event of more than 32 MiB");
    if (!out.empty()) {
      out = Chunk(out);
      if (Status written = co_await Write(out); !written) co_return written;
    }
    if (turn_.end != TurnEnd::kCut) End(turn_.end);
    if (!status) co_return status;
  }
  co_return Status();
}

Status Relay::TakeEvent(std::string_view event, std::string& out) {
  std::string text(event);
  ScrubSecret(text, settings_.endpoint.secret);
  const std::string data = EventData(text);
  Reply& reply = turn_.reply;
  if (data == "[DONE]") {
    reply.finished |= !HasTerminalEvent(*turn_.route.format);
  } else if (!data.empty()) {
    const Node parsed = CORDON_TRY(ParseReply(data));
    turn_.route.format->absorb(parsed, reply);
    const bool only_usage =
        At(parsed, {"usage"}).is_object() && ItemsAt(parsed, {"choices"}).empty();
    if (only_usage && turn_.draft.usage_unasked) return {};
  }
  if (reply.finished) turn_.end = TurnEnd::kComplete;
  if (!reply.error.empty()) {
    turn_.end = TurnEnd::kError;
    turn_.error = reply.error;
  }
  out += text;
  return {};
}

Async<Status> Relay::Write(std::string_view bytes) {
  worker_.ExpireAfter(settings_.profile.timeout);
  Status written = co_await worker_.Write(bytes);
  worker_.ExpireNever();
  if (!written) Abandon("the worker stopped reading: " + written.error().message);
  co_return written;
}

Async<bool> Relay::Fault(Error error) {
  std::string message = Explain(error);
  End(turn_.end);
  const auto trouble =
      error.code == ETIMEDOUT ? Trouble::kUpstreamSilent : Trouble::kUpstreamFailed;
  worker_.ExpireAfter(settings_.profile.timeout);
  const Status sent =
      co_await SendTrouble(worker_, *turn_.route.format, trouble, std::move(message));
  co_return sent.has_value();
}

std::string Relay::Explain(const Error& error) {
  upstream_->Abort(error);
  turn_.error = fmt::format("the model endpoint {} failed: {}", settings_.endpoint.base.Origin(),
                            error.message);
  // A harness retries in silence for minutes.
  if (settle_) log::Warning("{}", turn_.error);
  return turn_.error;
}

Fields Relay::FieldsForWorker(const Head& head) const {
  Fields fields = ResponseFieldsToForward(head.fields);
  for (auto& field : fields) ScrubSecret(field.second, settings_.endpoint.secret);
  return fields;
}

void Relay::End(TurnEnd end) {
  turn_.end = end;
  if (const auto settle = std::exchange(settle_, nullptr)) settle();
}

}  // namespace cordon::net
