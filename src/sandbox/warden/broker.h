#pragma once

#include <vector>

#include "warden/sockets.h"
#include "warden/stand_ins.h"

namespace cordon::sandbox::warden {

// Answers the calls that the worker's filter hands over. If it stops, they all fail.
class Broker {
 public:
  struct Parts {
    StandIns stand_ins;
    Doors doors;
    // Real paths.
    std::vector<Path> writable;
  };

  Broker(Parts parts, const Plan& plan)
      : stand_ins_(std::move(parts.stand_ins)),
        sockets_(std::move(parts.doors), plan, parts.writable),
        writable_(std::move(parts.writable)) {}

  // Serves on a thread of its own, so the broker must last until the process exits.
  Status Start(Fd listener);

 private:
  void Run(int listener);
  Result<Reply> Serve(const Call& call);

  StandIns stand_ins_;
  Sockets sockets_;
  std::vector<Path> writable_;
};

}  // namespace cordon::sandbox::warden
