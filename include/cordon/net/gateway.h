#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/base/fd.h"
#include "cordon/net/overseer.h"
#include "cordon/net/shared_budget.h"
#include "cordon/profile/profile.h"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming)
}

namespace cordon::net {

// Inside the sandbox. It lies above the kernel's ephemeral range, and no common server uses it.
inline constexpr std::uint16_t kGatewayPort = 61680;

struct GatewaySettings;

struct GatewayPlan {
  bool enabled() const { return settings != nullptr; }

  // What the worker is given in place of a key.
  std::string placeholder_key;
  // The provider's usual variables, set to the gateway and the placeholder.
  Environment environment;
  // What must never appear in a record or a sandbox.
  std::vector<std::string> secrets;
  // Every control of the gateway, asked for or not.
  std::vector<journal::Control> controls;
  std::shared_ptr<const GatewaySettings> settings;
};

// `budgets`, and after them those that `limits` names, whose ledgers are in the state directory.
std::vector<SharedBudget> WithDailyBudgets(std::vector<SharedBudget> budgets,
                                           const profile::Limits& limits, const Path& state);

// Finds the endpoint and the credential. With no provider in the profile, it only lists controls.
// It reads every file that the gateway needs, apart from the system's.
Result<GatewayPlan> PlanGateway(const profile::Profile& profile, const Environment& environment,
                                bool call_ids_match, std::vector<SharedBudget> shared = {});

// Call before the supervisor confines itself, and after it forks: a run counts as alive for as long
// as any copy of these is open.
Result<std::vector<Fd>> OpenSharedLedgers(const GatewayPlan& plan);

// Serves the worker's model requests and holds the key.
class Gateway {
 public:
  // `plan` must be enabled.
  Gateway(boost::asio::io_context& io, const GatewayPlan& plan, Fd listener,
          std::vector<Fd> ledgers, Overseer& overseer);
  Gateway(const Gateway&) = delete;
  Gateway& operator=(const Gateway&) = delete;
  ~Gateway();

  // Says that the harness has loaded its hooks. A model request before this stops the run.
  void Open();

  // Ends the requests in flight, and records what they are charged.
  void Close();

  // Whether the last reply was cut short by an output limit that Cordon had lowered.
  bool LastReplyCutShort() const;

 private:
  class Server;
  std::shared_ptr<Server> server_;
};

}  // namespace cordon::net
