#pragma once

#include <string>
#include <vector>

#include "cordon/base/json.h"
#include "cordon/base/names.h"
#include "cordon/policy/state.h"
#include "cordon/profile/vocabulary.h"

namespace cordon::policy {

enum class Layer { kRules, kEngine, kHarness, kGateway, kEgress, kLanding, kSupervisor };
constexpr auto NamesOf(Layer) {
  return Names("rules", "engine", "harness", "gateway", "egress", "landing", "supervisor");
}

// Whether a denial also ends the run, and as what.
enum class Stop { kNone, kPolicy, kToolCallLimit, kSpendCap };
constexpr auto NamesOf(Stop) {
  return Names("", "policy_stop", "tool_call_limit", "spend_cap");
}

// What one rule, engine or other layer says of an event.
struct Opinion {
  Verdict verdict = Verdict::kDeny;
  Layer layer = Layer::kRules;
  std::string rule;  // a rule's id or an engine's name
  std::string reason;
  std::string source;  // "file:line" of a rule
  std::string remedy;  // the profile line that would permit the event
  // Set when a layer gave no verdict and so denies: "unreachable", "timeout", "undefined" or
  // "unintelligible".
  std::string failure;
  Stop stop = Stop::kNone;
  std::vector<StateChange> changes;
};

struct Decision {
  Opinion deciding;
  std::vector<Opinion> others;
  // Every opinion's changes, and the policy's own bookkeeping.
  std::vector<StateChange> changes;
  // The part of the state that was read.
  Json relied_on;
};

Json ToJson(const Opinion& opinion);
Result<Opinion> OpinionFromJson(const Json& value);

}  // namespace cordon::policy
