#pragma once

#include <functional>
#include <optional>

#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

#include "arbiter.h"
#include "cordon/harness/pilot.h"
#include "emulated_terminal.h"

namespace cordon::supervisor {

// Carries out a pilot's intentions: prompts go to the arbiter, and a key follows its ruling.
class TerminalDesk {
 public:
  struct Parts {
    boost::asio::io_context& io;
    const profile::Harness& harness;
    EmulatedTerminal& terminal;
    Arbiter& arbiter;
    const Asks& asks;
    std::function<void(const journal::Fired&)> note;
    // At most one of these is called, once. The first says that the harness has done all it will.
    std::function<void()> concluded;
    std::function<void(journal::Cause)> stop;
  };

  explicit TerminalDesk(Parts parts);

  void Hear(const harness::HookEvent& event, std::string_view payload);
  void Allow(policy::Call call) { pilot_.Allow(std::move(call)); }

  // From now on nothing is decided or typed.
  void Close();
  // Call once the worker is dead. If Cordon ended it for being done, `exit` no longer says so.
  harness::Report Finish(sandbox::Exit& exit);

 private:
  void LookSoon();
  void Look();
  void Decide(harness::ScreenPrompt prompt);
  void Act(const Ruling& ruling, const std::string& key, const std::string& doubt);

  Parts parts_;
  harness::Pilot pilot_;
  boost::asio::steady_timer timer_;
  std::optional<harness::Report> report_;
  bool closed_ = false;
};

}  // namespace cordon::supervisor
