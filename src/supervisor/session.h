#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/steady_timer.hpp>

#include "arbiter.h"
#include "cordon/net/gateway.h"
#include "cordon/supervisor/run.h"
#include "ending.h"
#include "harness_streams.h"
#include "hook_desk.h"
#include "hook_server.h"
#include "keeper.h"
#include "recorder.h"
#include "resume.h"
#include "signals.h"
#include "steering_server.h"
#include "terminal_desk.h"

namespace cordon::supervisor {

// A worker's life on the event loop, from its start until it is dead and all is recorded.
class Session final : private net::Overseer {
 public:
  struct Parts {
    const RunPlan& plan;
    const Progress& progress;
    boost::asio::io_context& io;
    journal::Writer& writer;
    const Keeper& keeper;
    net::Engines& engines;
    sandbox::Sandbox& sandbox;
    // A harness has one or the other, and `exec` neither.
    HarnessStreams* streams;
    EmulatedTerminal* terminal;
    sandbox::Readiness ready;
    Fd signals;
    Fd steering;
    std::vector<Fd> published;
    std::vector<Fd> ledgers;
    std::optional<ConversationSaver> saver;
  };

  explicit Session(Parts parts);

  Result<journal::Ending> Run();

 private:
  void Decide(policy::Event event, policy::Opinion opinion,
              std::function<void(const net::Ruling&)> done) override;
  std::uint64_t Revision() override;
  journal::Seq Record(const journal::Record& record) override;
  // Kills the worker at once.
  void Stop(journal::Cause cause) override;
  bool WasAllowed(std::string_view call_id) const override;
  bool WasDecided(std::string_view call_id) const override;

  // Gives the worker `signal`, and the grace period to act on it.
  void StopGently(journal::Cause cause, int signal, std::optional<journal::Person> by = {});
  void AskToEnd(int signal);
  void NoteStop(journal::Cause cause, std::optional<journal::Person> by);

  Fd TakeListener(std::string_view name);
  HookDesk::Listener HookListener();
  void OpenTerminalDesk();
  void StartWatches();
  void OnSignal(int number);
  void OnAsk(const Json& ask) const;
  void OnSessionStart();
  void OnUnintelligibleCall();
  void InheritState();
  void SaveConversation();
  void OnExit(sandbox::Exit exit);

  Parts parts_;
  Aftermath aftermath_;
  std::uint64_t revision_ = 0;
  policy::State revised_state_;
  bool stopping_ = false;
  bool exited_ = false;
  bool hooks_loaded_ = false;
  // From the start-up hook, which runs before the worker has done anything.
  std::string harness_session_;
  int unintelligible_calls_ = 0;
  // For each call that has been decided, by the digest of its id, whose length is the worker's
  // choice.
  std::unordered_map<std::string, bool> ever_allowed_;

  paths::DirectoryView view_;
  Recorder recorder_;
  Asks asks_;
  Arbiter arbiter_;
  HookDesk desk_;
  HookServer hooks_;
  SteeringServer steering_;
  SignalReader signals_;
  std::optional<TerminalDesk> terminal_;
  std::optional<net::Gateway> gateway_;
  std::optional<net::Egress> egress_;
  boost::asio::posix::stream_descriptor keeper_watch_;
  boost::asio::steady_timer first_sync_;
  boost::asio::steady_timer time_limit_;
  boost::asio::steady_timer grace_;
};

}  // namespace cordon::supervisor
