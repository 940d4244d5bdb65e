#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include <boost/asio/steady_timer.hpp>

#include "cordon/net/overseer.h"
#include "egress/allow_list.h"
#include "outbound/promise.h"

namespace cordon::net {

// Past this many distinct names and destinations the run is stopped.
inline constexpr std::size_t kMaxDestinations = 10'000;

// Something that a worker tries on the network, with what egress itself makes of it.
struct Attempt {
  std::string tool;  // "resolve", "connect" or "publish"
  HostPort destination;
  bool allowed = false;
  std::string rule;
  std::string reason;
  std::string remedy;
};

// Has each attempt decided and recorded, and counts its repeats where it could have listed them.
class Rulings {
 public:
  Rulings(asio::io_context& io, Overseer& overseer) : io_(io), overseer_(overseer), flush_(io) {}

  // Completes once the verdict is on disk.
  Async<Ruling> Decide(Attempt attempt);

  void RecordRepeats();
  void StopForExcess();

 private:
  struct Standing {
    Promise<Ruling> ruling;
    std::uint64_t revision = 0;
    std::chrono::steady_clock::time_point until = std::chrono::steady_clock::time_point::max();
  };

  std::shared_ptr<Standing> Submit(const Attempt& attempt);
  void CountRepeat(journal::Seq seq);

  asio::io_context& io_;
  Overseer& overseer_;
  std::map<std::string, std::shared_ptr<Standing>> standing_;
  std::map<journal::Seq, std::uint64_t> repeats_;
  asio::steady_timer flush_;
};

}  // namespace cordon::net
