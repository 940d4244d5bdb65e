#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "cordon/sandbox/plan.h"
#include "warden/address.h"

namespace cordon::sandbox::warden {

// The plan's listeners. Runs share the host's network, so each listener really has whatever port is
// free, and the broker takes the worker there from the address that the plan gives.
class Doors {
 public:
  // In the plan's order.
  Result<std::vector<Fd>> Open(const Plan& plan);

  // Where the listener for that address really is.
  std::optional<Endpoint> Find(const Endpoint& planned) const;
  std::optional<Path> Find(const std::string& planned) const;

  // Any process of the host can reach a loopback port, and the gateway would lend it the model key.
  // So the worker's connections carry a secret, for ComesFromWorker to check.
  Status AddPassword(int socket) const;

 private:
  Result<Fd> OpenPort(const char* address, std::uint16_t port, Transport transport);

  std::vector<std::pair<Endpoint, Endpoint>> ports_;
  std::map<std::string, Path> paths_;
  std::array<std::uint32_t, 2> password_{};
};

}  // namespace cordon::sandbox::warden
