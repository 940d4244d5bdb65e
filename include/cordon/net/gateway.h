#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/base/fd.h"
#include "cordon/net/overseer.h"
#include "cordon/profile/profile.h"

namespace boost::asio {
class io_context;
}

namespace cordon::net {

// Inside the sandbox. It lies above the kernel's ephemeral range, and no common server uses it.
inline constexpr std::uint16_t kGatewayPort = 61680;

struct GatewayPlan {
  // What the worker is given in place of a key.
  std::string placeholder_key;
  // What must never appear in a record.
  std::vector<std::string> secrets;
  // Every control of the gateway, asked for or not.
  std::vector<journal::Control> controls;
};

// Finds the endpoint and the credential. With no provider in the profile, it only lists controls.
Result<GatewayPlan> PlanGateway(const profile::Profile& profile, const Environment& environment,
                                bool call_ids_match);

// Serves the worker's model requests and holds the key.
class Gateway {
 public:
  Gateway(boost::asio::io_context& io, GatewayPlan plan, Fd listener, Overseer& overseer);
  ~Gateway();

  // No request is served before this call, which says that the harness has loaded its hooks.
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
