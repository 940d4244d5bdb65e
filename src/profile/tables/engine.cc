#include "tables/tables.h"

namespace cordon::profile {

void ReadEngines(Table& top, Profile& profile) {
  top.Each("engine", [&](Table& table) {
    Engine& engine = profile.engines.emplace_back();
    table.Require("type", engine.type);
    table.Read("url", engine.url);
  });
}

}  // namespace cordon::profile
