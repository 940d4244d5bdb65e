#include "cordon/policy/state.h"

#include <cstdint>

#include "cordon/profile/rule.h"

namespace cordon::policy {
namespace {

Json Sum(const Json& held, const Json& amount) {
  if (!amount.is_number()) return held;
  if (!held.is_number()) return amount;
  std::int64_t sum = 0;
  if (held.is_number_integer() && amount.is_number_integer() &&
      !__builtin_add_overflow(held.get<std::int64_t>(), amount.get<std::int64_t>(), &sum)) {
    return sum;
  }
  return held.get<double>() + amount.get<double>();
}

void AppendBounded(Json& list, const Json& item) {
  if (!list.is_array()) list = Json::array();
  if (list.size() >= profile::kMaxWindow) {
    list.erase(list.begin(), list.end() - (profile::kMaxWindow - 1));
  }
  list.push_back(item);
}

}  // namespace

bool Fits(const State& state, const StateChange& change) {
  if (change.operation == Operation::kDelete || change.key.starts_with(kOwnStatePrefix)) {
    return true;
  }
  return (state.size() < kMaxStateKeys || state.contains(change.key)) &&
         change.key.size() + Dump(change.value).size() <= kMaxStateChangeBytes;
}

void Apply(State& state, std::span<const StateChange> changes, bool allowed) {
  if (!state.is_object()) state = Json::object();
  for (const StateChange& change : changes) {
    if ((change.only_if_allowed && !allowed) || !Fits(state, change)) continue;
    switch (change.operation) {
      case Operation::kSet:
        state[change.key] = change.value;
        break;
      case Operation::kIncrement:
        state[change.key] = Sum(Member(state, change.key), change.value);
        break;
      case Operation::kDelete:
        state.erase(change.key);
        break;
      case Operation::kAppend:
        AppendBounded(state[change.key], change.value);
        break;
    }
  }
}

}  // namespace cordon::policy
