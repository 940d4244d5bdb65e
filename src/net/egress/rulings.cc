#include "egress/rulings.h"

#include <utility>

namespace cordon::net {
namespace {

// An engine can change its mind unseen, so no verdict stands for ever.
constexpr auto kRulingLifetime = std::chrono::minutes(1);
constexpr auto kRepeatsDelay = std::chrono::seconds(5);

}  // namespace

Async<Ruling> Rulings::Decide(Attempt attempt) {
  if (standing_.size() >= kMaxDestinations) {
    StopForExcess();
    co_return Ruling();
  }
  std::shared_ptr<Standing>& slot = standing_[fmt::format(
      "{} {} {}", attempt.tool, attempt.destination.ToString(), attempt.reason)];
  // Nothing can overrule what egress itself refuses.
  const bool repeat = slot && std::chrono::steady_clock::now() < slot->until &&
                      (!attempt.allowed || slot->revision == overseer_.Revision());
  if (!repeat) slot = Submit(attempt);
  const std::shared_ptr<Standing> standing = slot;
  const Ruling ruling = co_await standing->ruling.Get();
  if (repeat) CountRepeat(ruling.seq);
  co_return ruling;
}

std::shared_ptr<Rulings::Standing> Rulings::Submit(const Attempt& attempt) {
  auto standing = std::make_shared<Standing>(Standing{Promise<Ruling>(io_), overseer_.Revision()});
  const HostPort& destination = attempt.destination;
  Json input = {{"host", destination.host}};
  if (destination.port) input["port"] = *destination.port;
  overseer_.Decide({.kind = Kind::kNetwork,
                    .tool = attempt.tool,
                    .action = Action::kFetch,
                    .input = std::move(input),
                    .hosts = {destination.host}},
                   {.verdict = attempt.allowed ? Verdict::kAllow : Verdict::kDeny,
                    .layer = policy::Layer::kEgress,
                    .rule = attempt.rule,
                    .reason = attempt.reason,
                    .remedy = attempt.remedy},
                   [standing](const Ruling& ruling) {
                     standing->until = std::chrono::steady_clock::now();
                     // An engine that failed to answer has not ruled.
                     if (ruling.opinion.failure.empty()) standing->until += kRulingLifetime;
                     standing->ruling.Setter()(ruling);
                   });
  return standing;
}

void Rulings::CountRepeat(journal::Seq seq) {
  if (seq == 0) return;
  if (repeats_.empty()) {
    flush_.expires_after(kRepeatsDelay);
    flush_.async_wait([this](boost::system::error_code cancelled) {
      if (!cancelled) RecordRepeats();
    });
  }
  ++repeats_[seq];
}

void Rulings::RecordRepeats() {
  for (const auto& [seq, count] : std::exchange(repeats_, {})) {
    overseer_.Record({"repeated", {{"decision_seq", seq}, {"count", count}}});
  }
}

void Rulings::StopForExcess() {
  overseer_.Stop(journal::ControlFailed(
      "egress", fmt::format("the worker tried {} different destinations", kMaxDestinations)));
}

}  // namespace cordon::net
