// The steps of one request. server.cc has the connections that bring them.
#include <algorithm>

#include <boost/asio/post.hpp>

#include "cordon/base/text.h"
#include "cordon/base/units.h"
#include "gateway/server.h"

namespace cordon::net {
namespace {

// Anthropic's own limit.
constexpr std::size_t kMaxRequestSize = 32 << 20;
// For all the requests in hand, as text and as parsed.
constexpr std::size_t kMaxHeldBytes = 256 << 20;
constexpr auto kBudgetRetryTime = std::chrono::milliseconds(50);

bool Presents(const Head& head, const std::string& key) {
  return std::ranges::any_of(head.fields,
                             [&](const auto& field) { return field.second.ends_with(key); });
}

std::string ShownPath(const Head& head) {
  return Abbreviate(head.target.substr(0, head.target.find('?')), 200);
}

}  // namespace

// One request of the worker's.
struct Gateway::Server::Visit {
  HttpConnection& worker;
  Head head;
  std::optional<Route> route;
  std::string body;
  std::size_t held_bytes = 0;
  std::unique_ptr<Turn> turn;
};

Async<bool> Gateway::Server::Serve(HttpConnection& worker) {
  worker.ExpireAfter(settings_->profile.timeout);
  auto head = co_await worker.ReadRequestHead();
  if (!head) {
    if (head.error().code != EBADMSG) co_return false;
    const Format& format = UsualFormat(settings_->profile.provider);
    std::ignore = co_await SendTrouble(worker, format, Trouble::kInvalid, head.error().message);
    co_return false;
  }
  // Codex tries a WebSocket first, and takes this status as the sign to use plain requests.
  if (AsciiLower(FieldValue(head->fields, "upgrade")) == "websocket") {
    std::ignore =
        co_await worker.Write("HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n");
    co_return worker.KeepsAlive();
  }

  Visit visit{.worker = worker, .head = *std::move(head)};
  visit.route = FindRoute(settings_->profile.provider, visit.head.method, visit.head.target);
  const bool usable = co_await Admit(visit);
  held_bytes_ -= visit.held_bytes;
  co_return usable&& worker.KeepsAlive() && visit.head.method != "HEAD";
}

Async<std::optional<Refusal>> Gateway::Server::Receive(Visit& visit) {
  const Head& head = visit.head;
  if (!Presents(head, settings_->required_key) && !settings_->required_key.empty()) {
    co_return Refusal{Trouble::kForbidden, "gateway-request", "the request lacks this run's key"};
  }
  if (!visit.route) {
    co_return Refusal{Trouble::kNoRoute, "gateway-route",
                      Printable(fmt::format("{} {} is not a route that inference needs",
                                            Abbreviate(head.method, 20), ShownPath(head)))};
  }
  if (AsciiLower(FieldValue(head.fields, "expect")) == "100-continue") {
    std::ignore = co_await visit.worker.Write("HTTP/1.1 100 Continue\r\n\r\n");
  }
  while (true) {
    const auto piece = co_await visit.worker.ReadPiece();
    if (!piece) co_return Refusal{Trouble::kInvalid, "gateway-request", piece.error().message};
    if (piece->empty()) co_return std::nullopt;
    visit.body += *piece;
    if (auto refusal = Hold(visit, Footprint(*piece) + piece->size())) co_return refusal;
  }
}

std::optional<Refusal> Gateway::Server::Hold(Visit& visit, std::size_t bytes) {
  visit.held_bytes += bytes;
  held_bytes_ += bytes;
  if (visit.body.size() > kMaxRequestSize || visit.held_bytes > kMaxHeldBytes / 2) {
    return Refusal{Trouble::kTooLarge, "gateway-request",
                   fmt::format("the request is larger than {}, or has too many values",
                               FormatSize(kMaxRequestSize))};
  }
  if (held_bytes_ <= kMaxHeldBytes) return std::nullopt;
  return Refusal{Trouble::kBusy, "gateway-request", "too many large requests are in progress"};
}

Async<bool> Gateway::Server::Admit(Visit& visit) {
  std::optional<Refusal> refusal = co_await Receive(visit);
  visit.worker.ExpireNever();
  if (overseer_ == nullptr) co_return false;
  if (refusal) co_return co_await Refuse(visit, *refusal);

  if (!open_) {
    refusal = {Trouble::kForbidden, "gateway-hooks",
               "the harness asked for the model before its start-up hook had run, so its hooks "
               "are not loaded"};
    refusal->stop = {.code = journal::CauseCode::kControlFailed, .control = "hook_loaded"};
    co_return co_await Refuse(visit, *refusal);
  }

  auto turn = ledger_.Examine(*visit.route, std::exchange(visit.body, {}));
  if (!turn) co_return co_await Refuse(visit, turn.error());
  visit.turn = *std::move(turn);
  if (const auto call = ledger_.FindBypass(*visit.turn, *overseer_)) {
    refusal = {Trouble::kForbidden, "hook-bypassed",
               fmt::format("the call {} ran, and Cordon never allowed it", Abbreviate(*call, 200))};
    refusal->stop = {.code = journal::CauseCode::kHookBypassed, .control = "hook_check"};
    co_return co_await Refuse(visit, *refusal);
  }

  // Another run can be suspended with its reservation open, and the worker will not wait for ever.
  const auto patience_ends = std::chrono::steady_clock::now() + settings_->profile.timeout / 2;
  while (true) {
    const bool patient = std::chrono::steady_clock::now() < patience_ends;
    const auto reserved = ledger_.Reserve(*visit.turn, patient);
    if (!reserved) co_return co_await Refuse(visit, reserved.error());
    if (*reserved) co_return co_await Forward(visit);
    co_await AwaitSettlement();
    if (overseer_ == nullptr || visit.worker.HasEnded()) co_return false;
  }
}

// Other runs settle and die without a word, so a shared budget is asked again after a while. The
// time varies, to part two runs that gave way to each other.
Async<void> Gateway::Server::AwaitSettlement() {
  const auto now = std::chrono::steady_clock::now();
  if (settled_.expiry() <= now) {
    settled_.expires_at(settings_->shared.empty()
                            ? asio::steady_timer::time_point::max()
                            : now + kBudgetRetryTime +
                                  kBudgetRetryTime * (now.time_since_epoch().count() % 97) / 50);
  }
  co_await settled_.async_wait(kAwait);
}

Promise<Status> Gateway::Server::SyncBudget() {
  Promise<Status> synced(io_);
  if (settings_->shared.empty()) {
    synced.Setter()({});
    return synced;
  }
  if (!syncer_) syncer_.emplace(1);
  asio::post(*syncer_, [this, set = synced.Setter()] {
    asio::post(io_, [set, status = ledger_.budget().Sync()] { set(status); });
  });
  return synced;
}

Async<bool> Gateway::Server::Forward(Visit& visit) {
  Turn& turn = *visit.turn;
  policy::Opinion opinion{.verdict = Verdict::kAllow, .layer = policy::Layer::kGateway};
  unsent_.insert(&turn);
  const Promise<Status> budget_synced = SyncBudget();
  const Ruling ruling = co_await Decide(visit, opinion);
  const Status synced = co_await budget_synced.Get();
  unsent_.erase(&turn);
  if (overseer_ == nullptr) co_return false;
  if (!ruling.allowed) {
    Settle(turn);
    const Status sent = co_await SendTrouble(visit.worker, *turn.route.format, Trouble::kForbidden,
                                             ruling.opinion.reason);
    co_return sent.has_value();
  }

  turn.decision = ruling.seq;
  turn.started = std::chrono::steady_clock::now();
  if (!synced) {
    Settle(turn);
    if (overseer_ == nullptr) co_return false;
    const Refusal refusal = LedgerFailure(synced.error());
    co_return co_await Refuse(visit, refusal);
  }
  Relay relay(*settings_, dialer_, visit.worker, turn, [this, &turn] { Settle(turn); });
  relays_.insert(&relay);
  const bool usable = co_await relay.Run(visit.head.fields);
  relays_.erase(&relay);
  co_return usable;
}

void Gateway::Server::Settle(const Turn& turn) {
  if (overseer_ == nullptr) return;
  const journal::Record record = ledger_.Settle(turn);
  settled_.cancel();
  if (!turn.decision) return;
  const journal::Seq seq = overseer_->Record(record);
  if (!open_ || !ledger_.budget().IsSpent() || overseer_ == nullptr) return;
  overseer_->Stop({.code = journal::CauseCode::kSpendCap,
                   .control = "spend_cap",
                   .seq = seq,
                   .detail = fmt::format("the spend cap of ${} is reached", *settings_->cap)});
}

Async<bool> Gateway::Server::Refuse(Visit& visit, Refusal refusal) {
  policy::Opinion opinion{.verdict = Verdict::kDeny,
                          .layer = policy::Layer::kGateway,
                          .rule = refusal.rule,
                          .reason = refusal.reason,
                          .remedy = refusal.remedy};
  if (refusal.trouble == Trouble::kOutOfBudget) opinion.stop = policy::Stop::kSpendCap;
  const Ruling ruling = co_await Decide(visit, opinion);
  if (auto& stop = refusal.stop; stop && overseer_ != nullptr) {
    stop->seq = ruling.seq;
    stop->detail = refusal.reason;
    overseer_->Stop(*stop);
  }

  const Format& format =
      visit.route ? *visit.route->format : UsualFormat(settings_->profile.provider);
  if (!refusal.remedy.empty()) refusal.reason += "; to permit it: " + refusal.remedy;
  visit.worker.ExpireAfter(settings_->profile.timeout);
  const Status sent = co_await SendTrouble(visit.worker, format, refusal.trouble, refusal.reason);
  co_return sent.has_value();
}

Async<Ruling> Gateway::Server::Decide(const Visit& visit, policy::Opinion opinion) {
  policy::Event event{.kind = Kind::kModelRequest,
                      .tool = std::string(visit.route ? visit.route->name : "unknown_route")};
  if (visit.turn) {
    event.input = ledger_.Describe(*visit.turn);
  } else {
    event.input = {{"method", Abbreviate(visit.head.method, 20)}, {"path", ShownPath(visit.head)}};
  }
  const Promise<Ruling> ruling(io_);
  overseer_->Decide(std::move(event), std::move(opinion), ruling.Setter());
  co_return co_await ruling.Get();
}

}  // namespace cordon::net
