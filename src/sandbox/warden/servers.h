#pragma once

#include <sys/types.h>

#include <cstdint>
#include <deque>
#include <map>

#include "warden/address.h"

namespace cordon::sandbox::warden {

// Tells the worker's TCP servers from the host's, with which they share the loopback.
class Servers {
 public:
  // For a socket that has begun to listen. Does nothing for a unix one.
  void Add(int socket, ino_t inode);
  bool OneListensAt(const Endpoint& place) const;

 private:
  struct Server {
    ino_t inode = 0;
    // Whether it takes connections to 127.0.0.1, and to ::1.
    bool v4 = false;
    bool v6 = false;
  };

  // Oldest first.
  std::map<std::uint16_t, std::deque<Server>> by_port_;
};

}  // namespace cordon::sandbox::warden
