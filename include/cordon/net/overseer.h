#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "cordon/journal/records.h"
#include "cordon/policy/decision.h"
#include "cordon/policy/event.h"

namespace cordon::net {

struct Ruling {
  bool allowed = false;
  policy::Opinion opinion;
  journal::Seq seq = 0;
};

// The supervisor, as the gateway and egress see it. All calls are made on the event loop.
class Overseer {
 public:
  virtual ~Overseer() = default;

  // Decides the event together with the caller's own opinion, and calls `done` once the record is
  // durable, never before Decide has returned. A denial with a stop then ends the run.
  virtual void Decide(policy::Event event, policy::Opinion opinion,
                      std::function<void(const Ruling&)> done) = 0;

  // Changes whenever the same event might be decided otherwise: with the rules' state, and when
  // the run is being stopped.
  virtual std::uint64_t Revision() = 0;

  // For records that release nothing. If one cannot be written, the run is stopped.
  virtual journal::Seq Record(const journal::Record& record) = 0;

  virtual void Stop(journal::Cause cause) = 0;

  // Whether a hook call with this id has been allowed.
  virtual bool WasAllowed(std::string_view call_id) const = 0;
  // Whether one has been decided, either way.
  virtual bool WasDecided(std::string_view call_id) const = 0;
};

}  // namespace cordon::net
