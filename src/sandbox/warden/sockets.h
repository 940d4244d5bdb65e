#pragma once

#include <sys/stat.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <string>
#include <vector>

#include "warden/call.h"
#include "warden/doors.h"
#include "warden/servers.h"
#include "warden/unix_names.h"

namespace cordon::sandbox::warden {

// The worker's network: TCP and unix streams, to Cordon's doors and to its own servers.
//
// A connect that was checked and then resumed could be given another address in between, so the
// broker makes every connection itself. Containers forbid pidfd_getfd, so it also makes every
// socket, and holds a copy until that connects or listens. Options, flags and epoll registrations
// are then as the worker set them.
class Sockets {
 public:
  Sockets(Doors doors, const Plan& plan, std::vector<Path> writable);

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

  // Of the socket that is the call's first argument.
  static Result<ino_t> InodeIn(const Call& call);
  std::deque<Held>::iterator FindHeld(ino_t inode);
  void Hold(Held held);
  void Connect(const Call& call, Held held, const Route& route);
  Result<Reply> BindPort(int socket, int family, const std::string& address);
  Result<Route> RouteToPort(const Held& held, const std::string& address) const;
  Result<Route> RouteToName(const Call& call, const std::string& name) const;

  Doors doors_;
  // Oldest first.
  std::deque<Held> held_;
  // Those whose connection failed, on their way back from its thread.
  std::vector<Held> unconnected_;
  std::mutex unconnected_mutex_;
  // The latest sockets to listen.
  std::deque<ino_t> listening_;
  Servers servers_;
  UnixNames names_;
  std::atomic<int> connecting_ = 0;
};

}  // namespace cordon::sandbox::warden
