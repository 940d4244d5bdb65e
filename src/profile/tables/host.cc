#include "tables/tables.h"

namespace cordon::profile {

void ReadHost(Table& top, Profile& profile) {
  top.Nested("filesystem", [&filesystem = profile.filesystem](Table& table) {
    table.Read("read", filesystem.read);
    table.Read("write", filesystem.write);
    table.Read("hide", filesystem.hide);
  });
  top.Nested("env", [&env = profile.env](Table& table) {
    table.Read("pass", env.pass);
    table.Read("set", env.set);
  });
}

}  // namespace cordon::profile
