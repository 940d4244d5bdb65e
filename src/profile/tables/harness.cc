#include "tables/tables.h"

namespace cordon::profile {

void ReadHarness(Table& top, Profile& profile) {
  top.Nested("harness", [&harness = profile.harness](Table& table) {
    table.Read("name", harness.name);
    table.Read("model", harness.model);
    table.Read("permissions", harness.permissions);
  });
}

}  // namespace cordon::profile
