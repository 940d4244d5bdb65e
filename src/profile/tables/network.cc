#include "tables/tables.h"

namespace cordon::profile {

void ReadNetwork(Table& top, Profile& profile) {
  top.Nested("network", [&](Table& table) { table.Read("allow", profile.network.allow); });
}

}  // namespace cordon::profile
