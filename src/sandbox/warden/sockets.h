#pragma once

#include <sys/stat.h>

#include <atomic>
#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <tuple>

#include "warden/call.h"
#include "warden/doors.h"

namespace cordon::sandbox::warden {

// The worker's network: TCP and unix streams, to Cordon's doors and to its own servers.
//
// A connect that was checked and then resumed could be given another address in between, so the
// broker makes every connection itself. Containers forbid pidfd_getfd, so it also makes every
// socket, and holds a copy until that connects or listens. Options, flags and epoll registrations
// are then as the worker set them.
class Sockets {
 public:
  Sockets(Doors doors, const Plan& plan);

  Result<Reply> ServeSocket(const Call& call);
  static Result<Reply> ServeDatagramPair(const Call& call);
  Result<Reply> ServeBind(const Call& call);
  Result<Reply> ServeListen(const Call& call);
  Result<Reply> ServeConnect(const Call& call);

 private:
  struct Held {
    ino_t inode = 0;
    Fd socket;
    int family = 0;
  };
  struct Route {
    std::string address;
    // The socket file that `address` leads to.
    Fd file;
  };
  // With its time, which tells it from a later file that is given the same inode.
  using SocketFile = std::tuple<dev_t, ino_t, std::int64_t, std::int64_t>;
  static SocketFile Identify(const struct stat& status);

  // The call's first argument. The end if it is a socket that is not held.
  Result<std::deque<Held>::iterator> FindHeld(const Call& call);
  Result<Reply> BindPort(int socket, int family, const std::string& address);
  Result<Reply> BindPath(const Call& call, int socket, const std::string& path);
  Result<Route> RouteToPort(const Held& held, const std::string& address) const;
  Result<Route> RouteToName(const Call& call, const std::string& name) const;
  bool OnlyWorkerListensOn(std::uint16_t port) const;

  Doors doors_;
  // Oldest first.
  std::deque<Held> held_;
  // The inodes of the sockets that have listened on each port.
  std::map<std::uint16_t, std::deque<ino_t>> servers_;
  // Those that the worker bound, and those that the plan names.
  std::set<SocketFile> socket_files_;
  // Gives the run abstract names of its own.
  std::string abstract_prefix_;
  std::atomic<int> connecting_ = 0;
};

}  // namespace cordon::sandbox::warden
