#include "tables/tables.h"

namespace cordon::profile {
namespace {

void ReadHostPaths(Table& table, std::string_view key, std::vector<std::string>& paths) {
  for (const Value& item : table.Items(key)) {
    std::string path = item.Text();
    if (path.empty() || path.find('\0') != std::string::npos) {
      item.Reject("holds something that is not a path");
    } else if (path.starts_with("$HOME") || path.starts_with("${")) {
      item.Reject("cannot use variables; write ~/ for the home directory");
    }
    paths.push_back(std::move(path));
  }
}

void ReadHostVariables(Table& table, Env& env) {
  table.Read("pass", env.pass);
  const std::optional<Value> set = table.Find("set");
  if (!set) return;
  for (const auto& [name, value] : set->Members()) {
    if (name.empty() || name.find_first_of(std::string_view("=\0", 2)) != std::string::npos) {
      value.Reject("is not a name that a variable can have");
    }
    value.To(env.set[name]);
  }
}

}  // namespace

void ReadHost(Table& top, Profile& profile) {
  top.Nested("filesystem", [&filesystem = profile.filesystem](Table& table) {
    ReadHostPaths(table, "read", filesystem.read);
    ReadHostPaths(table, "write", filesystem.write);
    ReadHostPaths(table, "hide", filesystem.hide);
    table.Read("cache", filesystem.cache);
  });
  top.Nested("env", [&env = profile.env](Table& table) { ReadHostVariables(table, env); });
}

}  // namespace cordon::profile
