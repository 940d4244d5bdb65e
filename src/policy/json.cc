// The published forms of the policy's values. What is empty or usual is left out, except for the
// fields that an engine is promised.
#include "cordon/base/json_members.h"
#include "cordon/base/text.h"
#include "cordon/policy/decision.h"
#include "cordon/policy/event.h"

namespace cordon::policy {
namespace {

// In the order of shell::Use.
enum class UseName { kRead, kWrite, kRemove };
constexpr auto NamesOf(UseName) {
  return Names("read", "write", "remove");
}

template <typename T>
void PutIfAny(Json& object, const char* key, const T& value) {
  if (!value.empty()) object[key] = value;
}

template <typename Enum>
Result<Enum> EnumAt(const Json& object, std::string_view key) {
  const std::string_view name = StringMember(object, key);
  if (const auto value = FromName<Enum>(name)) return *value;
  return Fail(R"(`{}` cannot be "{}")", key, Abbreviate(name, 40));
}

Result<std::vector<std::string>> TextsOf(const Json& list) {
  std::vector<std::string> texts;
  if (!list.is_array()) return texts;
  for (const Json& item : list) {
    if (!item.is_string()) return Fail("a list of text holds a value of type {}", item.type_name());
    texts.push_back(item);
  }
  return texts;
}

Json FactToJson(const PathFact& fact) {
  Json value = {{"spelling", fact.spelling},
                {"use", Name(static_cast<UseName>(fact.use))},
                {"path", fact.normal.path}};
  if (fact.normal.relative) value["relative"] = *fact.normal.relative;
  PutIfAny(value, "alias", fact.alias);
  PutIfAny(value, "problem", fact.normal.problem);
  if (fact.normal.folds_case) value["folds_case"] = true;
  if (fact.normal.descriptor) value["descriptor"] = true;
  return value;
}

Result<PathFact> FactFromJson(const Json& value) {
  PathFact fact{.spelling = TextOf(value, "spelling"),
                .normal = {.path = TextOf(value, "path"),
                           .problem = TextOf(value, "problem"),
                           .folds_case = FlagOf(value, "folds_case"),
                           .descriptor = FlagOf(value, "descriptor")},
                .alias = TextOf(value, "alias")};
  fact.use = static_cast<shell::Use>(CORDON_TRY(EnumAt<UseName>(value, "use")));
  if (value.contains("relative")) fact.normal.relative = TextOf(value, "relative");
  return fact;
}

}  // namespace

Json ToJson(const Event& event) {
  Json value = {{"kind", Name(event.kind)},     {"harness", event.harness}, {"tool", event.tool},
                {"action", Name(event.action)}, {"call_id", event.call_id}, {"hosts", event.hosts}};
  value["input"] = event.input;
  Json& paths = value["paths"] = Json::array();
  for (const PathFact& fact : event.paths) {
    paths.push_back(fact.normal.path);
    value["path_facts"].push_back(FactToJson(fact));
  }
  Json& commands = value["commands"] = Json::array();
  for (const shell::Command& command : event.commands) {
    if (command.certain) {
      value["dynamic_commands"].push_back(
          {{"index", commands.size()}, {"known", *command.certain}});
    }
    commands.push_back(command.words);
  }
  if (!event.known_tool) value["known_tool"] = false;
  PutIfAny(value, "agent", event.agent);
  PutIfAny(value, "unknowns", event.unknowns);
  PutIfAny(value, "fault", event.fault);
  return value;
}

Result<Event> EventFromJson(const Json& record) {
  Event event{.harness = TextOf(record, "harness"),
              .tool = TextOf(record, "tool"),
              .known_tool = Member(record, "known_tool") != false,
              .input = Member(record, "input"),
              .call_id = TextOf(record, "call_id"),
              .agent = TextOf(record, "agent"),
              .fault = TextOf(record, "fault")};
  event.kind = CORDON_TRY(EnumAt<Kind>(record, "kind"));
  event.action = CORDON_TRY(EnumAt<Action>(record, "action"));
  event.hosts = CORDON_TRY(TextsOf(Member(record, "hosts")));
  event.unknowns = CORDON_TRY(TextsOf(Member(record, "unknowns")));
  for (const Json& fact : ListOf(record, "path_facts")) {
    event.paths.push_back(CORDON_TRY(FactFromJson(fact)));
  }
  for (const Json& words : ListOf(record, "commands")) {
    event.commands.emplace_back().words = CORDON_TRY(TextsOf(words));
  }
  for (const Json& dynamic : ListOf(record, "dynamic_commands")) {
    const std::int64_t index = IntegerMember(dynamic, "index").value_or(-1);
    if (index < 0 || index >= std::ssize(event.commands)) {
      return Fail("`dynamic_commands` names a command that is not there");
    }
    event.commands[index].certain = IntegerMember(dynamic, "known").value_or(0);
  }
  return event;
}

Json ToJson(const Scope& scope) {
  Json value = {{"flavor", Name(scope.flavor)},
                {"root", scope.root},
                {"home", scope.home},
                {"writable", scope.writable},
                {"contained", scope.contained}};
  PutIfAny(value, "protect", scope.protect);
  PutIfAny(value, "user_home", scope.user_home);
  return value;
}

Result<Scope> ScopeFromJson(const Json& value) {
  Scope scope{.root = TextOf(value, "root"),
              .home = TextOf(value, "home"),
              .contained = FlagOf(value, "contained"),
              .user_home = TextOf(value, "user_home")};
  scope.flavor = CORDON_TRY(EnumAt<paths::Flavor>(value, "flavor"));
  scope.writable = CORDON_TRY(TextsOf(Member(value, "writable")));
  scope.protect = CORDON_TRY(TextsOf(Member(value, "protect")));
  return scope;
}

Json ToJson(const StateChange& change) {
  Json value = {{"op", Name(change.operation)}, {"key", change.key}};
  if (change.operation != Operation::kDelete) value["value"] = change.value;
  if (change.only_if_allowed) value["only_if_allowed"] = true;
  return value;
}

Result<StateChange> StateChangeFromJson(const Json& value) {
  StateChange change{.key = TextOf(value, "key"),
                     .value = Member(value, "value"),
                     .only_if_allowed = FlagOf(value, "only_if_allowed")};
  change.operation = CORDON_TRY(EnumAt<Operation>(value, "op"));
  if (change.key.empty()) return Fail("a change of state needs a `key`");
  if (change.operation == Operation::kIncrement && !change.value.is_number()) {
    return Fail("an increment needs a number as its `value`");
  }
  return change;
}

Json ToJson(const Opinion& opinion) {
  Json value = {{"verdict", Name(opinion.verdict)},
                {"layer", Name(opinion.layer)},
                {"rule", opinion.rule},
                {"reason", opinion.reason}};
  PutIfAny(value, "source", opinion.source);
  PutIfAny(value, "remedy", opinion.remedy);
  PutIfAny(value, "failure", opinion.failure);
  PutIfAny(value, "stop", Name(opinion.stop));
  for (const StateChange& change : opinion.changes) value["changes"].push_back(ToJson(change));
  return value;
}

Result<Opinion> OpinionFromJson(const Json& value) {
  Opinion opinion{.rule = TextOf(value, "rule"),
                  .reason = TextOf(value, "reason"),
                  .source = TextOf(value, "source"),
                  .remedy = TextOf(value, "remedy"),
                  .failure = TextOf(value, "failure")};
  opinion.verdict = CORDON_TRY(EnumAt<Verdict>(value, "verdict"));
  opinion.layer = CORDON_TRY(EnumAt<Layer>(value, "layer"));
  opinion.stop = CORDON_TRY(EnumAt<Stop>(value, "stop"));
  for (const Json& change : ListOf(value, "changes")) {
    opinion.changes.push_back(CORDON_TRY(StateChangeFromJson(change)));
  }
  return opinion;
}

}  // namespace cordon::policy
