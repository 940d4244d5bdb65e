#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "cordon/base/json.h"
#include "cordon/base/names.h"

namespace cordon::policy {

// What rules and engines remember during a run: a JSON object.
using State = Json;

enum class Operation { kSet, kIncrement, kDelete, kAppend };
constexpr auto NamesOf(Operation) {
  return Names("set", "increment", "delete", "append");
}

struct StateChange {
  Operation operation = Operation::kSet;
  std::string key;
  Json value;
  bool only_if_allowed = false;
};

// A list keeps its latest profile::kMaxWindow items.
inline constexpr std::size_t kMaxStateKeys = 1024;
inline constexpr std::size_t kMaxStateChangeBytes = 4096;

// Whether the change stays within those limits. Apply skips one that does not, and Policy denies
// the event that asks for it.
bool Fits(const State& state, const StateChange& change);

// `allowed` is the verdict that was released, which for an ask is not the policy's own.
void Apply(State& state, std::span<const StateChange> changes, bool allowed);

Json ToJson(const StateChange& change);
Result<StateChange> StateChangeFromJson(const Json& value);

}  // namespace cordon::policy
