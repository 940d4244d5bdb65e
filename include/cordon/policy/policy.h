#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "cordon/policy/decision.h"
#include "cordon/policy/event.h"
#include "cordon/policy/state.h"
#include "cordon/profile/profile.h"

namespace cordon::policy {

// The glob that matches only this path.
std::string LiteralGlob(std::string_view path);

// The one place that decides. It is pure: the same arguments give the same decision.
class Policy {
 public:
  static Result<Policy> Compile(const profile::Profile& profile, Scope scope);

  // `outside` is what engines and other layers have said. The strictest opinion wins.
  Decision Decide(const Event& event, const State& state,
                  std::span<const Opinion> outside = {}) const;

  // A result cannot be undone, so this decision matters only for its changes and its stop.
  Decision Observe(const ToolResult& result, const State& state) const;

  const Scope& scope() const;

 private:
  struct Compiled;
  explicit Policy(std::shared_ptr<const Compiled> compiled) : compiled_(std::move(compiled)) {}

  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace cordon::policy
