#pragma once

#include <string>
#include <vector>

#include "cordon/base/json.h"
#include "cordon/paths/normalize.h"
#include "cordon/profile/vocabulary.h"
#include "cordon/shell/analyze.h"

namespace cordon::policy {

// Where a worker stands. Recorded, so that a replay decides in the same place.
struct Scope {
  paths::Flavor flavor = paths::Flavor::kPosix;
  std::string root;
  std::string home;
  // What is writable outside the root: private scratch space, devices, and the profile's grants.
  std::vector<std::string> writable;
  // False under `guard`, where no kernel stands behind a verdict.
  bool contained = true;
  // Globs, relative to the root, that this repository makes as dangerous as the profile's
  // `protect` list: an in-tree core.hooksPath, say.
  std::vector<std::string> protect;
  // What "~" means in a profile, when the worker's `home` is somewhere else.
  std::string user_home;
};

// A tool call as a harness's dialect describes it, before anything is parsed or resolved.
struct Call {
  Kind kind = Kind::kToolCall;
  std::string harness;
  std::string tool;
  bool known_tool = true;
  Action action = Action::kOther;
  Json input;
  std::string call_id;
  std::string agent;  // a sub-agent's id
  std::string cwd;    // the root when empty
  // Where the tool itself is told to work, from `cwd`.
  std::string directory;
  std::vector<shell::Target> targets;
  std::vector<std::string> command_lines;
  std::vector<std::string> urls;
  // Why the dialect could not make out the input, which denies the call.
  std::string fault;
};

struct PathFact {
  std::string spelling;
  shell::Use use = shell::Use::kWrite;
  paths::Normal normal;
  // Where in the root the spelling would lead if there were no links, when that is somewhere else.
  // A protected name stays protected when it is a link.
  std::string alias;
};

// Whatever a worker proposes, with every fact that deciding it needs.
struct Event {
  Kind kind = Kind::kToolCall;
  std::string harness;
  std::string tool;
  bool known_tool = true;
  Action action = Action::kOther;
  Json input;
  std::string call_id;
  std::string agent;
  std::vector<PathFact> paths;
  std::vector<shell::Command> commands;
  std::vector<std::string> hosts;  // in lower case, with ":port" where one was given
  std::vector<std::string> unknowns;
  // Why the call could not be examined, which denies it.
  std::string fault;
};

// Whether the worker's agent proposed it, as opposed to another layer.
constexpr bool IsCall(Kind kind) {
  return kind == Kind::kToolCall || kind == Kind::kPermissionPrompt;
}

struct ToolResult {
  std::string tool;
  Action action = Action::kOther;
  std::string call_id;
  bool failed = false;
  Json output;
  Json input;  // which stands in for the id under a harness that has none
};

// Parses the call's command lines and resolves its paths in the worker's view.
Event Examine(Call call, const Scope& scope, const paths::View* view);

// An event's fields stand at the top level of its record, and of what an engine receives.
Json ToJson(const Event& event);
Result<Event> EventFromJson(const Json& record);
Json ToJson(const Scope& scope);
Result<Scope> ScopeFromJson(const Json& value);

}  // namespace cordon::policy
