#include "tables/tables.h"

namespace cordon::profile {

void ReadNetwork(Table& top, Profile& profile) {
  Network& network = profile.network;
  top.Nested("network", [&](Table& table) {
    for (const Value& entry : table.Items("allow")) {
      entry.Take(ParseHostPattern(entry.Text()), network.allow.emplace_back());
    }
    for (const Value& entry : table.Items("publish")) {
      std::uint64_t port = 0;
      entry.To(port);
      if (port == 0 || port > UINT16_MAX) entry.Reject("must be a port from 1 to 65535");
      network.publish.push_back(static_cast<std::uint16_t>(port));
    }
    table.Read("trust_proxy", network.trust_proxy);
    table.Each("registry", [&](Table& entry) {
      Registry& registry = network.registries.emplace_back();
      entry.Require("name", registry.name);
      entry.Require("command", registry.command);
      entry.Read("variable", registry.variable);
      if (registry.command.empty()) entry.Reject("needs a `command` with a program");
    });
  });
}

}  // namespace cordon::profile
