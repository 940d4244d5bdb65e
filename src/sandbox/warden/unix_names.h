#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "cordon/sandbox/plan.h"
#include "warden/address.h"
#include "warden/call.h"

namespace cordon::sandbox::warden {

// To that very file, whatever becomes of its name.
Route RouteToFile(Fd file);

// The unix sockets that a worker may reach: the files that it bound or that the plan names, and
// abstract names of the run's own.
class UnixNames {
 public:
  UnixNames(const Plan& plan, std::vector<Path> writable);

  Result<Reply> Bind(const Call& call, int socket, const std::string& address);
  Result<Route> Find(const Call& call, const std::string& name) const;

 private:
  // With its time, which tells it from a later file that is given the same inode.
  using SocketFile = std::tuple<dev_t, ino_t, std::int64_t, std::int64_t>;
  static SocketFile Identify(const struct stat& status);

  Result<Reply> BindPath(const Call& call, int socket, const std::string& path);
  std::string AbstractAddress(const std::string& name) const;

  std::vector<Path> writable_;
  std::set<SocketFile> socket_files_;
  std::string abstract_prefix_;
};

}  // namespace cordon::sandbox::warden
