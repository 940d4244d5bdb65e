#include <map>

#include "tables/tables.h"

namespace cordon::profile {
namespace {

void AddAlternative(const Value& item, Patterns& out) {
  out.push_back(item.Pattern());
}

template <typename Enum>
void AddAlternative(const Value& item, std::vector<Enum>& out) {
  item.To(out.emplace_back());
}

template <typename T>
void ReadAlternatives(const Value& value, std::vector<T>& out) {
  for (const Value& item : value.OneOrMore()) AddAlternative(item, out);
  // Taken as "not given", an empty list would make the rule match everything.
  if (out.empty()) value.Reject("is an empty list, which could never match");
}

template <typename T>
void ReadCondition(Table& table, std::string_view key, std::vector<T>& out) {
  if (const auto value = table.Find(key)) ReadAlternatives(*value, out);
}

// `input.a.b = "x"` and `input."a.b" = "x"` name the same field.
void ReadInputFields(const Value& fields, const std::string& prefix, NamedPatterns& out) {
  for (const auto& [field, value] : fields.Members()) {
    if (value.json().is_object()) {
      ReadInputFields(value, prefix + field + ".", out);
    } else {
      ReadAlternatives(value, out[prefix + field]);
    }
  }
}

void ReadSelector(Table& table, Selector& selector) {
  ReadCondition(table, "tool", selector.tool);
  ReadCondition(table, "command", selector.command);
  ReadCondition(table, "argument", selector.argument);
  ReadCondition(table, "path", selector.path);
  ReadCondition(table, "host", selector.host);
  if (const auto input = table.Find("input")) ReadInputFields(*input, "", selector.input);
}

void ReadStateTests(const Value& tests, std::vector<StateTest>& out) {
  for (const auto& [key, value] : tests.Members()) {
    StateTest& test = out.emplace_back(StateTest{.key = key});
    if (!value.json().is_object()) {
      value.To(test.equals);
      continue;
    }
    value.AsTable([&](Table& table) {
      table.Read("equals", test.equals);
      table.Read("contains", test.contains);
      table.Read("at_least", test.at_least);
      table.Read("below", test.below);
    });
  }
}

void ReadStateValues(Table& table, std::string_view key, Json& out) {
  const std::optional<Value> values = table.Find(key);
  if (!values) return;
  for (const auto& [name, value] : values->Members()) {
    if (key == "increment" && !value.json().is_number()) value.Reject("must be a number");
    if (name.starts_with(kOwnStatePrefix)) value.Reject("is a key that only Cordon changes");
    out[name] = value.json();
  }
}

Example ReadExample(const Value& value, bool must_match, const Rule& rule) {
  Example example{.must_match = must_match, .source = value.Place(), .text = Dump(value.json())};
  if (value.json().is_string()) {
    // Text alone is whatever the rule is about.
    const Selector& when = rule.when;
    const bool of_commands = !when.command.empty() || !when.argument.empty();
    if (!of_commands && !when.path.empty()) {
      value.To(example.path);
    } else if (!of_commands && !when.host.empty()) {
      value.To(example.url);
    } else if (!of_commands && !rule.output.empty()) {
      value.To(example.output);
    } else if (!of_commands && !when.tool.empty()) {
      value.To(example.tool);
    } else {
      value.To(example.command);
    }
    return example;
  }
  value.AsTable([&](Table& table) {
    table.Read("tool", example.tool);
    table.Read("action", example.action);
    table.Read("command", example.command);
    table.Read("path", example.path);
    table.Read("url", example.url);
    table.Read("input", example.input);
    table.Read("failed", example.failed);
    table.Read("output", example.output);
    ReadStateValues(table, "state", example.state);
    table.Read("repeats", example.repeats);
  });
  return example;
}

bool IsAboutCalls(const Selector& selector) {
  return !selector.command.empty() || !selector.argument.empty() || !selector.path.empty() ||
         !selector.host.empty() || !selector.input.empty();
}

// What is wrong with a rule whose keys are each valid; empty if nothing is.
std::string Inconsistency(const Rule& rule) {
  const bool keeps_state =
      !rule.set.empty() || !rule.increment.empty() || !rule.append.empty() || !rule.erase.empty();
  if (!rule.verdict && !keeps_state) return R"(needs `verdict`: "allow", "ask" or "deny")";
  if (rule.stop && rule.verdict != Verdict::kDeny) return R"(with `stop` needs verdict = "deny")";
  if (rule.window > kMaxWindow) return fmt::format("has a `window` of more than {}", kMaxWindow);
  if (rule.repeats > rule.window) return "has more `repeats` than its `window` holds";
  if (rule.on == Phase::kCall) {
    const bool reads_result = rule.failed.has_value() || !rule.output.empty();
    return reads_result ? R"(with `failed` or `output` needs on = "result")" : "";
  }
  if (IsAboutCalls(rule.when) || IsAboutCalls(rule.unless) || !rule.kinds.empty() ||
      rule.repeats > 0) {
    return "on a result can test only `tool`, `action`, `failed`, `output` and `state`";
  }
  if (rule.verdict && !rule.stop) {
    return "on a result cannot undo the call: have it change state, or add stop = true";
  }
  return "";
}

Rule ReadRule(Table& table) {
  Rule rule;
  table.Read("id", rule.id);
  table.Read("source", rule.source);
  table.Read("verdict", rule.verdict);
  table.Read("reason", rule.reason);
  table.Read("remedy", rule.remedy);
  table.Read("stop", rule.stop);

  table.Read("on", rule.on);
  ReadCondition(table, "kind", rule.kinds);
  ReadCondition(table, "action", rule.actions);
  ReadSelector(table, rule.when);
  table.Nested("unless", [&](Table& unless) { ReadSelector(unless, rule.unless); });
  if (const auto state = table.Find("state")) ReadStateTests(*state, rule.state);
  table.Read("repeats", rule.repeats);
  table.Read("window", rule.window);
  table.Read("failed", rule.failed);
  ReadCondition(table, "output", rule.output);

  ReadStateValues(table, "set", rule.set);
  ReadStateValues(table, "increment", rule.increment);
  ReadStateValues(table, "append", rule.append);
  ReadCondition(table, "delete", rule.erase);
  table.Read("always", rule.always);

  for (const bool must_match : {true, false}) {
    for (const Value& item : table.Items(must_match ? "match" : "not_match")) {
      rule.examples.push_back(ReadExample(item, must_match, rule));
    }
  }
  if (std::string wrong = Inconsistency(rule); !wrong.empty()) table.Reject(std::move(wrong));
  return rule;
}

}  // namespace

void ReadPolicy(Table& top, Profile& profile) {
  Policy& policy = profile.policy;
  top.Nested("policy", [&](Table& table) {
    table.Read("default", policy.fallback);
    table.Read("unknown_tool", policy.unknown_tool);
    table.Read("dynamic", policy.dynamic);
    table.Read("dynamic_uncontained", policy.dynamic_uncontained);
    table.Read("lists", policy.lists);
    table.Find("disable");  // acted on as the layers are merged
  });
  std::map<std::string, std::string> sources;
  top.Each("rule", [&](Table& table) {
    const Rule& rule = policy.rules.emplace_back(ReadRule(table));
    const auto [earlier, fresh] = sources.emplace(rule.id, rule.source);
    if (fresh) return;
    table.Reject(fmt::format(
        R"(has the same id as the one at {}: rename it, or to replace an inherited rule add )"
        R"([policy] disable = ["{}"])",
        earlier->second, rule.id));
  });
}

}  // namespace cordon::profile
