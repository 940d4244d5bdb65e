#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/base/fd.h"
#include "cordon/net/overseer.h"
#include "cordon/profile/network.h"
#include "cordon/sandbox/plan.h"

namespace boost::asio {
class io_context;
}

namespace cordon::net {

struct EgressSettings;

struct EgressPlan {
  // What the sandbox's plan needs.
  std::vector<sandbox::Listener> listeners;
  std::vector<std::string> remote_addresses;
  std::vector<sandbox::Mount> mounts;
  Environment environment;

  std::vector<std::string> secrets;
  std::vector<journal::Control> controls;
  std::shared_ptr<const EgressSettings> settings;
};

// Without a network of its own, a worker has no resolver and reaches the allow list by the proxy.
// Its servers are then on the host's loopback already.
enum class WorkersNetwork { kOwn, kShared };

// Runs the commands of the profile's registries, if it has any. None may come from `untrusted`.
Result<EgressPlan> PlanEgress(const profile::Network& network, const Environment& environment,
                              const std::vector<Path>& untrusted, WorkersNetwork workers_network);

// The host's ends of the published ports.
Result<std::vector<Fd>> OpenPublishedPorts(const EgressPlan& plan);

// Answers the worker's DNS queries and carries its connections, for the allow list and no more.
class Egress {
 public:
  // `listeners` holds the plan's, by name.
  Egress(boost::asio::io_context& io, const EgressPlan& plan, std::map<std::string, Fd> listeners,
         std::vector<Fd> published, Overseer& overseer);

  // Records the repeats that have not been counted yet.
  void Close();

 private:
  class Server;
  std::shared_ptr<Server> server_;
};

}  // namespace cordon::net
