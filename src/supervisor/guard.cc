#include "cordon/supervisor/guard.h"

#include <unistd.h>

#include <utility>

#include "controls.h"
#include "cordon/base/log.h"
#include "cordon/base/untrusted.h"
#include "cordon/worktree/worktree.h"
#include "guard_ledger.h"
#include "hook_desk.h"
#include "notify.h"
#include "person.h"
#include "profile_files.h"
#include "secrets.h"
#include "signals.h"
#include "steering_server.h"

namespace cordon::supervisor {
namespace {

Result<std::string> GuardedRoot(const std::string& given, const paths::View& view) {
  if (!given.empty()) {
    return paths::NormalizeRoot(given, {.flavor = paths::FlavorOf(given), .view = &view});
  }
  std::error_code error;
  const Path cwd = std::filesystem::current_path(error);
  if (error) return FailCode(error.value(), "cannot find the current directory");
  return CORDON_TRY(worktree::Discover(cwd)).root.native();
}

// With no private /tmp, nothing outside the root is scratch space.
Result<policy::Scope> GuardScope(const GuardRequest& request, const paths::View& view) {
  policy::Scope scope{.root = CORDON_TRY(GuardedRoot(request.root, view)), .contained = false};
  scope.flavor = paths::FlavorOf(scope.root);
  if (scope.flavor == paths::Flavor::kPosix) scope.home = Lookup(request.environment, "HOME");
  scope.writable = {"/dev/null", "/dev/tty"};
  return scope;
}

// Only a program that the guard starts has need of them, and most calls start none.
std::vector<Path> GuardUntrusted(const GuardRequest& request, const profile::Profile& profile,
                                 const policy::Scope& scope) {
  if (profile.engines.empty() && profile.ask.notify.empty()) return {};
  const worktree::Worktree tree = worktree::Discover(scope.root).value_or(worktree::Worktree());
  return UntrustedPlaces(scope.root, worktree::Relatives(tree), profile.filesystem.write,
                         request.environment);
}

std::vector<journal::Record> GuardOpening(const GuardRequest& request,
                                          const profile::Profile& profile,
                                          const policy::Scope& scope) {
  std::vector<journal::Record> records = {
      journal::ToRecord(journal::RunStarted{.verb = "guard",
                                            .profile = &profile,
                                            .started_by = Self(),
                                            .scope = scope,
                                            .argv = {"cordon", "guard", request.dialect}}),
      journal::ToRecord(journal::Control{.name = "sandbox",
                                         .detail = "only the harness enforces these verdicts"})};
  for (const journal::Control& control : DecisionControls(profile)) {
    records.push_back(journal::ToRecord(control));
  }
  return records;
}

// One hook call, from its payload to its reply.
class GuardedCall {
 public:
  GuardedCall(boost::asio::io_context& io, const GuardRequest& request,
              const profile::Profile& profile, const journal::StateDirectory& state,
              const policy::Policy& policy, const paths::View& view, net::Engines& engines)
      : io_(io),
        request_(request),
        profile_(profile),
        state_(state),
        scope_(policy.scope()),
        ledger_(io, state, SecretsOf(profile, request.environment)),
        asks_(io, [this](const Json& ask) { Announce(ask); }),
        arbiter_({.policy = policy,
                  .ask = profile.ask,
                  .view = &view,
                  .engines = engines,
                  .ledger = ledger_,
                  .asks = asks_,
                  .accepted_via = journal::AcceptedVia::kNoGate,
                  .stop = [this](const journal::Cause& cause) { Stop(cause); }}),
        desk_(profile,
              profile.harness.permissions == profile::Permissions::kAutoAccept
                  ? HookDesk::Prompts::kAnswered
                  : HookDesk::Prompts::kForAPerson,
              arbiter_, {}) {}
  GuardedCall(const GuardedCall&) = delete;
  GuardedCall& operator=(const GuardedCall&) = delete;
  ~GuardedCall() {
    if (steering_) ::unlink((SteeringDirectory(state_) / SocketName()).c_str());
  }

  Result<harness::HookReply> Serve(const HookRequest& call, Fd signals) {
    Result<harness::HookEvent> event = desk_.Read(call);
    // A changed profile starts a new journal, so each is replayed under the one that decided it.
    ledger_.Select(
        Dump({call.dialect, event ? event->session : "", scope_.root, profile_.resolved}),
        [this] { return GuardOpening(request_, profile_, scope_); });
    if (const std::string why = CORDON_TRY(ledger_.WhyStopped()); !why.empty()) {
      arbiter_.Close("this session was stopped: " + why);
    }

    std::optional<harness::HookReply> reply;
    const Arbiter::Withdraw withdraw = desk_.Serve(
        call, std::move(event), [&](const harness::HookReply& given) { reply = given; });
    // A harness that gives up on a hook signals it, and that goes on record.
    const SignalReader reader(io_, std::move(signals), [&](int) {
      if (withdraw) withdraw();
    });
    while (!reply) io_.run_one();
    return std::move(*reply);
  }

 private:
  static std::string SocketName() { return fmt::format("guard-{}", ::getpid()); }

  void Announce(const Json& ask) {
    Result<Fd> listener = ListenForSteering(state_, SocketName());
    if (!listener) {
      log::Warning("nobody can answer this ask: {}", listener.error().message);
      return;
    }
    steering_.emplace(io_, std::move(*listener), ledger_.run_id(), asks_, nullptr);
    Notify(profile_.ask.notify, ask, ledger_.run_id(), request_.environment,
           GuardUntrusted(request_, profile_, scope_));
  }

  // There is no worker to kill, so a stop means that every later call is denied.
  void Stop(const journal::Cause& cause) {
    const Status marked = ledger_.MarkStopped(cause.detail.empty() ? cause.control : cause.detail);
    if (!marked) log::Warning("{}", marked.error().message);
  }

  boost::asio::io_context& io_;
  const GuardRequest& request_;
  const profile::Profile& profile_;
  const journal::StateDirectory& state_;
  const policy::Scope& scope_;
  GuardLedger ledger_;
  Asks asks_;
  Arbiter arbiter_;
  HookDesk desk_;
  std::optional<SteeringServer> steering_;
};

}  // namespace

Result<harness::HookReply> Guard(const GuardRequest& request, int input) {
  const std::optional<std::string> payload = CORDON_TRY(ReadPayload(input));
  Fd signals = CORDON_TRY(HoldSignals());

  const profile::Profile profile =
      CORDON_TRY(profile::Load(request.selection, request.environment));
  const auto state = CORDON_TRY(journal::StateDirectory::Locate(request.environment));
  const Fd host_root = CORDON_TRY(Open("/", O_PATH | O_DIRECTORY));
  const paths::DirectoryView view(host_root.get());
  policy::Scope scope = CORDON_TRY(GuardScope(request, view));
  scope.protect = ProfileGlobs(profile, scope.root, scope.flavor);
  const auto policy = CORDON_TRY(policy::Policy::Compile(profile, std::move(scope)));

  boost::asio::io_context io(1);
  const auto engines = CORDON_TRY(net::Engines::Start(
      io, profile, request.environment, GuardUntrusted(request, profile, policy.scope())));
  return GuardedCall(io, request, profile, state, policy, view, *engines)
      .Serve({request.dialect, payload}, std::move(signals));
}

}  // namespace cordon::supervisor
