#include "mcp/catalog.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "cordon/base/text.h"

namespace cordon::crew {
namespace {

enum class Effect { kReads, kActs };

Json Property(std::string_view type, std::string_view description) {
  return {{"type", type}, {"description", description}};
}

Json Tool(std::string_view name, Effect effect, std::string_view description, Json properties,
          const std::vector<std::string>& required) {
  return {
      {"name", name},
      {"description", description},
      {"inputSchema",
       {{"type", "object"},
        {"properties", std::move(properties)},
        {"required", required},
        {"additionalProperties", false}}},
      {"annotations", {{"readOnlyHint", effect == Effect::kReads}, {"destructiveHint", false}}}};
}

Json StartTool(std::span<const Choice> choices) {
  Json properties = {
      {"profile", Property("string", "Which agent to run, and under what rules")},
      {"prompt",
       Property("string", "The whole task. The worker sees nothing of your conversation")},
      {"name",
       Property("string",
                "Letters, digits and hyphens. The branch is cordon/<name>, and must be new. "
                "By default one is made up")}};
  std::vector<std::string> plain;
  for (const Choice& choice : choices) {
    properties["profile"]["enum"].push_back(choice.name);
    if (!choice.takes_prompt()) plain.push_back(choice.name);
  }
  std::vector<std::string> required = {"profile"};
  if (plain.empty()) {
    required.emplace_back("prompt");
  } else {
    properties["command"] = Property(
        "array", "A program and its arguments, in place of a prompt, for: " + Join(plain, ", "));
    properties["command"]["items"] = {{"type", "string"}};
  }
  return Tool("start_worker", Effect::kActs,
              "Starts a sandboxed coding agent in a new git worktree, on a new branch from the "
              "current commit, and returns at once. It does not see uncommitted changes.",
              std::move(properties), required);
}

bool IsText(const Json& value) {
  return value.is_string() && value.get_ref<const std::string&>().find('\0') == std::string::npos;
}

bool HasType(const Json& value, std::string_view type) {
  if (type == "string") return IsText(value);
  if (type == "array") return value.is_array() && std::ranges::all_of(value, IsText);
  if (type == "boolean") return value.is_boolean();
  return (type == "number" ? value.is_number() : value.is_number_integer()) && value >= 0;
}

}  // namespace

Json Catalog(std::span<const Choice> choices) {
  const Json worker = Property("string", "The worker's name, as start_worker gave it");
  const std::string timeout =
      fmt::format("{} by default, and at most {}", kDefaultWait.count(), kLongestWait.count());
  return Json::array(
      {StartTool(choices),
       Tool("wait_worker", Effect::kReads,
            "Waits for a worker to end, and returns its result. If the time runs out first, its "
            "state is still running or asking: wait again.",
            {{"worker", worker}, {"timeout_seconds", Property("number", timeout)}}, {"worker"}),
       Tool("worker_result", Effect::kReads,
            "Returns a worker's state at once: when it has ended, with its answer, branch, "
            "changed files, denials and spend.",
            {{"worker", worker}}, {"worker"}),
       Tool("worker_diff", Effect::kReads,
            "Returns a unified diff of what a worker that has ended committed, then of the rest.",
            {{"worker", worker},
             {"path", Property("string", "Only this file or directory")},
             {"stat", Property("boolean", "Only the files, and how much each changed")},
             {"offset", Property("integer", "The next_offset of a diff that was too long")}},
            {"worker"}),
       Tool("list_workers", Effect::kReads,
            "Lists this session's workers, with the profiles and limits that the operator has set.",
            Json::object(), {}),
       Tool("stop_worker", Effect::kActs,
            "Stops a worker and returns its result. What it has done so far is kept.",
            {{"worker", worker}}, {"worker"})});
}

Status CheckArguments(const Json& catalog, std::string_view tool, const Json& arguments) {
  const Json& schema = Member(
      *std::ranges::find(catalog, tool, [](const Json& one) { return StringMember(one, "name"); }),
      "inputSchema");
  for (const auto& argument : arguments.items()) {
    const std::string& key = argument.key();
    const std::string_view type = StringMember(Member(Member(schema, "properties"), key), "type");
    if (type.empty()) return Fail("{} takes no `{}`", tool, Abbreviate(key, 100));
    // Some models send null for what they mean to leave out.
    if (!argument.value().is_null() && !HasType(argument.value(), type)) {
      return Fail("`{}` is not a valid {}", key, type);
    }
  }
  for (const Json& key : Member(schema, "required")) {
    const auto& name = key.get_ref<const std::string&>();
    if (Member(arguments, name).is_null()) return Fail("{} needs `{}`", tool, name);
  }
  return {};
}

}  // namespace cordon::crew
