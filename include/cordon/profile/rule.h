#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cordon/base/json.h"
#include "cordon/profile/vocabulary.h"

namespace cordon::profile {

// Alternatives, of which one must match. None means that the condition was not given.
using Patterns = std::vector<std::string>;
using NamedPatterns = std::map<std::string, Patterns, std::less<>>;

// The conditions that a rule can state both ways: as its own, and under `unless`.
struct Selector {
  Patterns tool;
  Patterns command;
  Patterns argument;
  Patterns path;
  Patterns host;
  NamedPatterns input;  // by dotted field name
};

// A condition on one key of the run's state.
struct StateTest {
  std::string key;
  std::optional<Json> equals;
  std::optional<Json> contains;
  std::optional<double> at_least;
  std::optional<double> below;
};

// A made-up call or result, for `cordon profile test`.
struct Example {
  bool must_match = true;
  std::string source;
  std::string text;  // as written
  std::string tool;
  std::optional<Action> action;
  std::string command;
  std::string path;
  std::string url;
  Json input;
  bool failed = false;
  Json output;
  Json state = Json::object();
  std::uint64_t repeats = 1;  // how often the call has been made, this time included
};

enum class Phase { kCall, kResult };
constexpr auto NamesOf(Phase) {
  return Names("call", "result");
}

// How many calls back a rule can look for repeats, and how many items a list in the state keeps.
inline constexpr std::uint64_t kMaxWindow = 100;

// A [[rule]] entry.
struct Rule {
  std::string id;
  std::string source;  // "file:line"
  // Nothing for a rule that only keeps state.
  std::optional<Verdict> verdict;
  std::string reason;
  std::string remedy;
  bool stop = false;

  Phase on = Phase::kCall;
  std::vector<Kind> kinds;
  std::vector<Action> actions;
  Selector when;
  Selector unless;
  std::vector<StateTest> state;
  std::uint64_t repeats = 0;
  std::uint64_t window = 10;
  std::optional<bool> failed;
  Patterns output;

  // Objects by state key, or null.
  Json set;
  Json increment;
  Json append;
  std::vector<std::string> erase;
  // Whether those changes are made even if the call does not go ahead.
  bool always = false;

  std::vector<Example> examples;
};

// The [policy] table and the [[rule]] list.
struct Policy {
  Verdict fallback = Verdict::kAllow;
  Verdict unknown_tool = Verdict::kAsk;
  // For what cannot be known without running a command: in a sandbox, and under `guard`.
  Verdict dynamic = Verdict::kAllow;
  Verdict dynamic_uncontained = Verdict::kAsk;
  // What "{{name}}" stands for in a pattern.
  NamedPatterns lists;
  std::vector<Rule> rules;
};

}  // namespace cordon::profile
