#include <algorithm>

#include "cordon/base/text.h"
#include "embedded.h"
#include "tables/tables.h"

namespace cordon::profile {
namespace {

// For a table of tables, whose keys are free.
template <typename Map, typename Reader>
void ReadNamedTables(Table& table, std::string_view key, Map& out, const Reader& read) {
  const std::optional<Value> value = table.Find(key);
  if (!value) return;
  for (const auto& member : value->Members()) {
    member.second.AsTable([&](Table& entry) { read(entry, out[member.first]); });
  }
}

std::string_view PluginText(const Value& name) {
  const auto all = EmbeddedPlugins();
  const auto found = std::ranges::find(all, name.Text(), &EmbeddedPlugin::name);
  if (found != all.end()) return found->text;
  name.Reject("names no plugin that Cordon ships: give the file's `text` instead");
  return {};
}

void ReadHarnessFile(Table& table, HarnessFile& file) {
  int formats = 0;
  if (const std::optional<Value> plugin = table.Find("plugin")) {
    file.content = PluginText(*plugin);
    ++formats;
  }
  for (const FileFormat format : {FileFormat::kText, FileFormat::kJson, FileFormat::kToml}) {
    if (!table.Read(Name(format), file.content)) continue;
    file.format = format;
    ++formats;
  }
  const bool well_typed =
      file.format == FileFormat::kText ? file.content.is_string() : file.content.is_object();
  if (formats != 1 || !well_typed) table.Reject("needs either `text`, or a `json` or `toml` table");
  table.Read("writable", file.writable);
}

void ReadRecipe(Table& table, Recipe& recipe) {
  table.Read("arguments", recipe.arguments);
  table.Read("env", recipe.env);
  ReadNamedTables(table, "files", recipe.files, ReadHarnessFile);
}

void ReadConditionalRecipes(Table& table, Harness& harness) {
  for (const auto mode : {Permissions::kBypass, Permissions::kAutoAccept, Permissions::kNative}) {
    table.Nested(Name(mode), [&](Table& part) { ReadRecipe(part, harness.modes[mode]); });
  }
  table.Nested("headless", [&](Table& part) { ReadRecipe(part, harness.headless); });
  const auto read = [&](std::string_view key, std::optional<Recipe>& recipe) {
    table.Nested(key, [&](Table& part) { ReadRecipe(part, recipe.emplace()); });
  };
  read("model", harness.with_model);
  read("mcp_command", harness.with_mcp_command);
  read("mcp_url", harness.with_mcp_url);
  read("resume", harness.with_resume);
}

void ReadMcpServer(Table& table, McpServer& server) {
  if (table.Read("command", server.command) == table.Read("url", server.url)) {
    table.Reject("needs either `command` or `url`");
  }
  table.Read("args", server.args);
  table.Read("env", server.env);
}

void ReadRepositoryLinks(Table& table, RepositoryLinks& links) {
  ReadWords(table, "find", links.find);
  ReadWords(table, "otherwise", links.otherwise);
  if (const std::optional<Value> size = table.Find("below")) links.below = size->Size();
  table.Require("link", links.link);
}

void ReadHarnessLaunch(Table& table, Harness& harness) {
  table.Read("program", harness.program);
  table.Nested("version", [&](Table& version) {
    version.Read("minimum", harness.version.minimum);
    version.Read("package", harness.version.package);
    version.Read("arguments", harness.version.arguments);
  });
  table.Read("input", harness.input);
  ReadRecipe(table, harness.always);
  table.Nested("with", [&](Table& with) { ReadConditionalRecipes(with, harness); });
  table.Read("flags", harness.flags);
  table.Read("options", harness.options);
  table.Read("directory", harness.directory);
  table.Read("directory_variable", harness.directory_variable);
  table.Read("share", harness.share);
  table.Read("skills_directory", harness.skills_directory);
  table.Each("repository",
             [&](Table& links) { ReadRepositoryLinks(links, harness.repository.emplace_back()); });
  table.Read("mask", harness.mask);
  table.Read("conversation", harness.conversation);
  table.Read("key_inside", harness.key_inside);
  table.Nested("terminal", [&](Table& terminal) { ReadTerminal(terminal, harness); });
}

void ReadHookFields(Table& table, HookFields& fields) {
  ReadWords(table, "session", fields.session);
  ReadWords(table, "tool", fields.tool);
  ReadWords(table, "input", fields.input);
  ReadWords(table, "output", fields.output);
  ReadWords(table, "call_id", fields.call_id);
  ReadWords(table, "agent", fields.agent);
  ReadWords(table, "cwd", fields.cwd);
}

void ReadHookReplies(Table& table, HookReplies& replies) {
  const auto read = [](Table& reply, ReplyForm& form) {
    reply.Read("exit", form.exit);
    reply.Read("json", form.json);
    reply.Read("error", form.error);
  };
  table.Nested("allow", [&](Table& reply) { read(reply, replies.allow); });
  table.Nested("deny", [&](Table& reply) { read(reply, replies.deny); });
  table.Nested("rewrite", [&](Table& reply) { read(reply, replies.rewrite.emplace()); });
  table.Nested("accept", [&](Table& reply) { read(reply, replies.accept); });
  table.Nested("refuse", [&](Table& reply) { read(reply, replies.refuse); });
  table.Nested("acknowledge", [&](Table& reply) { read(reply, replies.acknowledge); });
}

void ReadHarnessTool(Table& table, Tool& tool) {
  table.Require("action", tool.action);
  ReadWords(table, "command", tool.command);
  ReadWords(table, "read", tool.read);
  ReadWords(table, "write", tool.write);
  ReadWords(table, "remove", tool.remove);
  ReadWords(table, "patch", tool.patch);
  ReadWords(table, "url", tool.url);
  ReadWords(table, "cwd", tool.cwd);
}

void ReadHookProtocol(Table& table, HookProtocol& hook) {
  table.Read("model_call_ids", hook.model_call_ids);
  table.Each("events", [&](Table& event) {
    HookEventRule& rule = hook.events.emplace_back();
    event.Require("when", rule.when);
    event.Require("is", rule.is);
  });
  table.Nested("fields", [&](Table& fields) { ReadHookFields(fields, hook.fields); });
  table.Nested("replies", [&](Table& replies) { ReadHookReplies(replies, hook.replies); });
  ReadNamedTables(table, "tools", hook.tools, ReadHarnessTool);
}

void ReadOutputRule(Table& table, OutputRule& rule) {
  table.Read("each", rule.each);
  table.Require("when", rule.when);
  ReadWords(table, "answer", rule.answer);
  ReadWords(table, "answer_part", rule.answer_part);
  ReadWords(table, "error", rule.error);
  table.Read("finished", rule.finished);
  ReadWords(table, "call_id", rule.call_id);
  ReadWords(table, "tool", rule.tool);
  ReadWords(table, "input", rule.input);
  table.Read("refused", rule.refused);
}

}  // namespace

void ReadWords(Table& table, std::string_view key, std::vector<std::string>& out) {
  const std::optional<Value> value = table.Find(key);
  if (!value) return;
  out.clear();
  for (const Value& item : value->OneOrMore()) out.push_back(item.Text());
}

void ReadHarness(Table& top, Profile& profile) {
  top.Nested("harness", [&harness = profile.harness](Table& table) {
    table.Read("name", harness.name);
    table.Read("model", harness.model);
    table.Read("permissions", harness.permissions);
    ReadNamedTables(table, "mcp_servers", harness.mcp_servers, ReadMcpServer);
    table.Read("skills", harness.skills);
    ReadHarnessLaunch(table, harness);
    table.Nested("hook", [&](Table& hook) { ReadHookProtocol(hook, harness.hook); });
    table.Each("output", [&](Table& rule) { ReadOutputRule(rule, harness.output.emplace_back()); });
  });
}

Result<HookProtocol> ShippedHookProtocol(std::string_view name) {
  HookProtocol hook;
  Reading reading;
  const auto all = EmbeddedProfiles();
  if (const auto found = std::ranges::find(all, name, &Embedded::name); found != all.end()) {
    Document document = Unpack(found->document, found->name);
    if (Json& table = document.value["harness"]["hook"]; table.is_object()) {
      Value(table, document.origin, "harness.hook", reading).AsTable([&](Table& protocol) {
        ReadHookProtocol(protocol, hook);
      });
    }
  }
  if (reading.error) return Failure(*reading.error);
  if (hook.events.empty()) {
    return Fail("there is no hook dialect `{}`: name a harness that `cordon profile list` shows",
                Abbreviate(name, 60));
  }
  return hook;
}

}  // namespace cordon::profile
