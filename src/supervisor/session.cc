#include "session.h"

#include <csignal>
#include <cstring>
#include <utility>

#include <boost/asio/post.hpp>

#include "cordon/base/sha256.h"
#include "cordon/base/units.h"
#include "cordon/supervisor/parent.h"

namespace cordon::supervisor {
namespace {

using journal::CauseCode;
using journal::ControlFailed;

// No working harness sends any, so this many are a flood or a harness that Cordon cannot read.
constexpr int kMaxUnintelligibleCalls = 1000;
// The control records release nothing, so a command shorter than this shares the seal's sync.
constexpr Duration kFirstSyncDelay{50};

bool UsesBypassFlag(const RunPlan& plan) {
  return plan.launch && plan.profile.harness.permissions == profile::Permissions::kBypass;
}

HookDesk::Prompts PromptsOf(const RunPlan& plan) {
  if (plan.launch && plan.profile.harness.terminal) return HookDesk::Prompts::kForAPerson;
  const bool answered =
      !plan.launch || plan.profile.harness.permissions == profile::Permissions::kAutoAccept;
  return answered ? HookDesk::Prompts::kAnswered : HookDesk::Prompts::kRefusals;
}

void RunAfter(boost::asio::steady_timer& timer, Duration delay, std::function<void()> action) {
  timer.expires_after(delay);
  timer.async_wait([action = std::move(action)](boost::system::error_code cancelled) {
    if (!cancelled) action();
  });
}

}  // namespace

Session::Session(Parts parts)
    : parts_(std::move(parts)),
      view_(parts_.ready.root.get()),
      recorder_(parts_.io, parts_.writer, parts_.plan.profile.limits.journal,
                {.appended = parts_.progress, .exhausted = std::bind_front(&Session::Stop, this)}),
      asks_(parts_.io, std::bind_front(&Session::OnAsk, this)),
      arbiter_({.policy = parts_.plan.policy,
                .ask = parts_.plan.profile.ask,
                .view = &view_,
                .engines = parts_.engines,
                .ledger = recorder_,
                .asks = asks_,
                .accepted_via = UsesBypassFlag(parts_.plan) ? journal::AcceptedVia::kBypassFlag
                                                            : journal::AcceptedVia::kNoGate,
                .stop = std::bind_front(&Session::Stop, this)}),
      desk_(parts_.plan.profile, PromptsOf(parts_.plan), arbiter_, HookListener()),
      hooks_(
          parts_.io, TakeListener(kHookListener),
          [this](const HookRequest& request, const HookServer::Reply& reply) {
            return desk_.Serve(request, desk_.Read(request), reply);
          },
          [this](std::string why) { Stop(ControlFailed("hook_limits", std::move(why))); }),
      steering_(parts_.io, std::move(parts_.steering), parts_.plan.run.id, asks_,
                [this](const journal::Person& by) {
                  StopGently({.code = CauseCode::kOperatorStop,
                              .control = "operator",
                              .detail = "stopped with `cordon stop`"},
                             SIGTERM, by);
                }),
      signals_(parts_.io, std::move(parts_.signals), std::bind_front(&Session::OnSignal, this)),
      keeper_watch_(parts_.io),
      first_sync_(parts_.io),
      time_limit_(parts_.io),
      grace_(parts_.io) {}

Result<journal::Ending> Session::Run() {
  InheritState();
  if (Fd listener = TakeListener(kGatewayListener)) {
    gateway_.emplace(parts_.io, parts_.plan.gateway, std::move(listener), std::move(parts_.ledgers),
                     static_cast<net::Overseer&>(*this));
    // A plain command has no hooks to wait for.
    if (!parts_.plan.launch) gateway_->Open();
  }
  egress_.emplace(parts_.io, parts_.plan.egress, std::move(parts_.ready.listeners),
                  std::move(parts_.published), static_cast<net::Overseer&>(*this));
  if (parts_.streams != nullptr) {
    parts_.streams->OnRefusal([this](policy::Call call) {
      // The harness reports Cordon's denials in the same words.
      const std::string& id = call.call_id;
      if (!WasDecided(id) || WasAllowed(id)) arbiter_.NoteRefusal(std::move(call));
    });
  }
  if (parts_.terminal != nullptr) OpenTerminalDesk();
  keeper_watch_.assign(CORDON_TRY(parts_.keeper.OpenPidfd()).Release());
  CORDON_TRY(parts_.sandbox.Start(parts_.io, {.exited = std::bind_front(&Session::OnExit, this),
                                              .breached = std::bind_front(&Session::Stop, this)}));
  StartWatches();
  while (!exited_) parts_.io.run_one();
  return Judge(aftermath_);
}

Fd Session::TakeListener(std::string_view name) {
  return std::move(parts_.ready.listeners[std::string(name)]);
}

HookDesk::Listener Session::HookListener() {
  HookDesk::Listener listener{
      .session_started = [this] { OnSessionStart(); },
      .call_decided = [this](const std::string& id,
                             bool allowed) { ever_allowed_[Sha256Hex(id)] |= allowed; },
      .call_unintelligible = [this] { OnUnintelligibleCall(); }};
  listener.heard = [this](const harness::HookEvent& event, std::string_view payload) {
    if (!hooks_loaded_) harness_session_ = event.session;
    if (terminal_) terminal_->Hear(event, payload);
  };
  if (parts_.terminal == nullptr) return listener;
  listener.call_allowed = [this](policy::Call call) { terminal_->Allow(std::move(call)); };
  return listener;
}

void Session::OpenTerminalDesk() {
  terminal_.emplace(TerminalDesk::Parts{
      .io = parts_.io,
      .harness = parts_.plan.profile.harness,
      .terminal = *parts_.terminal,
      .arbiter = arbiter_,
      .asks = asks_,
      .note = [this](const journal::Fired& fired) { Record(journal::ToRecord(fired)); },
      .concluded =
          [this] {
            arbiter_.Close("the harness has finished");
            ++revision_;
            AskToEnd(SIGTERM);
          },
      .stop = std::bind_front(&Session::Stop, this)});
}

void Session::StartWatches() {
  RunAfter(first_sync_, kFirstSyncDelay, [this] { recorder_.WhenDurable([](const Status&) {}); });
  if (const std::optional<Duration> limit = parts_.plan.profile.limits.time) {
    RunAfter(time_limit_, *limit, [this, limit] {
      StopGently({.code = CauseCode::kTimeLimit,
                  .control = "time_limit",
                  .detail = fmt::format("the limit of {} was reached", FormatDuration(*limit))},
                 SIGTERM);
    });
  }
  keeper_watch_.async_wait(boost::asio::posix::stream_descriptor::wait_read,
                           [this](boost::system::error_code cancelled) {
                             if (!cancelled) Stop(ControlFailed("keeper", "the keeper has died"));
                           });
}

void Session::Decide(policy::Event event, policy::Opinion opinion,
                     std::function<void(const net::Ruling&)> done) {
  arbiter_.Decide(std::move(event), std::move(opinion),
                  [done = std::move(done)](const Ruling& ruling) {
                    done({ruling.allowed, ruling.opinion, ruling.seq});
                  });
}

std::uint64_t Session::Revision() {
  std::ignore = recorder_.Update([this](Memory& memory) -> Status {
    if (memory.state() == revised_state_) return {};
    revised_state_ = memory.state();
    ++revision_;
    return {};
  });
  return revision_;
}

journal::Seq Session::Record(const journal::Record& record) {
  return recorder_.Append(record).value_or(0);
}

bool Session::WasAllowed(std::string_view call_id) const {
  const auto call = ever_allowed_.find(Sha256Hex(call_id));
  return call != ever_allowed_.end() && call->second;
}

bool Session::WasDecided(std::string_view call_id) const {
  return ever_allowed_.contains(Sha256Hex(call_id));
}

void Session::Stop(journal::Cause cause) {
  parts_.sandbox.Kill();
  NoteStop(std::move(cause), std::nullopt);
}

void Session::StopGently(journal::Cause cause, int signal, std::optional<journal::Person> by) {
  AskToEnd(signal);
  NoteStop(std::move(cause), by);
}

void Session::AskToEnd(int signal) {
  parts_.sandbox.Signal(signal);
  if (stopping_) return;
  RunAfter(grace_, parts_.plan.profile.containment.grace, [this] {
    parts_.sandbox.Kill();
    Record(journal::ToRecord(journal::Fired{"grace", "the worker outlasted its grace period"}));
  });
}

// The first demand is the cause. From then on nothing more is allowed.
void Session::NoteStop(journal::Cause cause, std::optional<journal::Person> by) {
  if (std::exchange(stopping_, true)) return;
  if (terminal_) terminal_->Close();
  if (!cause.seq) {
    const auto seq =
        recorder_.Append(journal::ToRecord(journal::Fired{cause.control, cause.detail, by}));
    if (seq) cause.seq = *seq;
  }
  aftermath_.stopped_by = std::move(cause);
  // Not from here: the caller may be the arbiter, in the middle of a decision.
  boost::asio::post(parts_.io, [this] {
    arbiter_.Close("the run is ending");
    ++revision_;
  });
}

void Session::OnSignal(int number) {
  if (!AsksToEnd(number)) {
    parts_.sandbox.Signal(number);
    return;
  }
  if (number == kHurrySignal && parts_.plan.request.lineage) parts_.sandbox.Kill();
  if (!stopping_) aftermath_.signalled = true;
  StopGently({.code = CauseCode::kOperatorStop,
              .control = "operator",
              .detail = fmt::format("Cordon received SIG{}", ::sigabbrev_np(number))},
             number);
}

void Session::OnAsk(const Json& ask) const {
  // If the keeper cannot be told, it is dead, and its watch ends the run.
  if (!parts_.plan.profile.ask.notify.empty()) std::ignore = parts_.keeper.Notify(ask);
}

void Session::OnSessionStart() {
  if (!parts_.plan.launch || std::exchange(hooks_loaded_, true)) return;
  Record(journal::ToRecord(journal::Control{"hook_loaded", journal::ControlState::kAttached,
                                            "the harness's start-up hook"}));
  if (gateway_) gateway_->Open();
}

void Session::OnUnintelligibleCall() {
  if (++unintelligible_calls_ < kMaxUnintelligibleCalls) return;
  Stop(ControlFailed("hook_limits",
                     fmt::format("{} hook calls could not be read", kMaxUnintelligibleCalls)));
}

void Session::InheritState() {
  if (!parts_.plan.resumed_from) return;
  std::ignore = recorder_.Update([this](Memory& memory) -> Status {
    memory.state() = parts_.plan.resumed_from->state;
    return {};
  });
}

void Session::SaveConversation() {
  if (!parts_.saver) return;
  std::ignore = recorder_.Update([this](Memory& memory) -> Status {
    Record(parts_.saver->Save(harness_session_, memory.state()));
    return {};
  });
}

void Session::OnExit(sandbox::Exit exit) {
  exited_ = true;
  aftermath_.exit = std::move(exit);
  arbiter_.Close("the worker ended before it had a verdict");
  egress_->Close();
  if (gateway_) {
    gateway_->Close();
    aftermath_.cut_short = gateway_->LastReplyCutShort();
  }
  if (!parts_.plan.launch) return;

  const harness::Report& report =
      aftermath_.report.emplace(terminal_ ? terminal_->Finish(aftermath_.exit)
                                          : parts_.streams->Finish(aftermath_.exit.code));
  if (!report.answer.empty()) Record(journal::ToRecord(journal::Answered{report.answer}));
  SaveConversation();
  if (!hooks_loaded_) {
    const std::string why = "the harness ended without running its start-up hook";
    const journal::Seq seq = Record(journal::ToRecord(journal::Control{
        "hook_loaded", journal::ControlState::kFailed, "the harness's start-up hook", why}));
    if (report.finished && !stopping_) {
      aftermath_.stopped_by = ControlFailed("hook_loaded", why, seq);
    }
  }
}

}  // namespace cordon::supervisor
