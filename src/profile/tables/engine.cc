#include <algorithm>

#include "tables/tables.h"

namespace cordon::profile {
namespace {

void ReadEngineServer(Table& table, Engine& engine) {
  table.Require("url", engine.url);
  if (const auto url = table.Find("url");
      url && !engine.url.starts_with("http://") && !engine.url.starts_with("https://")) {
    url->Reject("must start with http:// or https://");
  }
  table.Read("headers", engine.headers);
  if (engine.type == EngineType::kOmnigent) table.Read("session", engine.session);
}

void ReadEngine(Table& table, Engine& engine) {
  table.Require("type", engine.type);
  table.Read("name", engine.name);
  table.Read("token_env", engine.token_env);
  table.Read("kinds", engine.kinds);
  if (engine.kinds.empty() || std::ranges::count(engine.kinds, Kind::kGit) != 0) {
    table.Reject("needs `kinds` from tool_call, permission_prompt, network and model_request");
  }
  if (const auto timeout = table.Find("timeout")) {
    timeout->To(engine.timeout);
    if (engine.timeout <= Duration::zero() || engine.timeout > kMaxEngineTimeout) {
      timeout->Reject("must be more than nothing and at most a minute");
    }
  }
  if (engine.type != EngineType::kCommand) {
    ReadEngineServer(table, engine);
    return;
  }
  table.Read("command", engine.command);
  if (engine.command.empty()) table.Reject("needs `command`, a program and its arguments");
}

}  // namespace

void ReadEngines(Table& top, Profile& profile) {
  top.Each("engine", [&engines = profile.engines](Table& table) {
    Engine engine;
    ReadEngine(table, engine);
    if (engine.name.empty()) {
      const auto alike = std::ranges::count(engines, engine.type, &Engine::type);
      engine.name = alike == 0 ? std::string(Name(engine.type))
                               : fmt::format("{}-{}", Name(engine.type), alike + 1);
    }
    engines.push_back(std::move(engine));
  });
}

}  // namespace cordon::profile
