#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/policy/decision.h"
#include "cordon/policy/event.h"
#include "cordon/profile/profile.h"

namespace boost::asio {
class io_context;  // NOLINT(readability-identifier-naming)
}

namespace cordon::net {

struct Consultation {
  // One from each engine that takes the event's kind. One that gave no verdict denies, with
  // `failure` set.
  std::vector<policy::Opinion> opinions;
  // Only if it differs from the event's.
  std::optional<Json> rewritten_input;
};

// The profile's outside policy engines.
class Engines {
 public:
  // Starts the commands among them, so call this before the supervisor confines itself. They end
  // with this object or this process, and none may come from `untrusted`.
  static Result<std::unique_ptr<Engines>> Start(boost::asio::io_context& io,
                                                const profile::Profile& profile,
                                                const Environment& environment,
                                                const std::vector<Path>& untrusted);
  virtual ~Engines() = default;

  // Whether any engine wants events of that kind.
  virtual bool Takes(Kind kind) const = 0;

  // Calls `done` on the event loop, never before Consult has returned, and within the engines'
  // timeout. Consultations do not wait for each other.
  virtual void Consult(const policy::Event& event, const policy::State& state,
                       std::function<void(Consultation)> done) = 0;
};

// The engines' credentials, which must never appear in a record or a sandbox.
std::vector<std::string> EngineSecrets(const profile::Profile& profile,
                                       const Environment& environment);

}  // namespace cordon::net
