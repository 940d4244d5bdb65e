#include "tables/tables.h"

namespace cordon::profile {

void ReadGateway(Table& top, Profile& profile) {
  Gateway& gateway = profile.gateway;
  top.Nested("gateway", [&](Table& table) { table.Read("provider", gateway.provider); });
  top.Each("price", [&](Table& table) {
    Price& price = gateway.prices.emplace_back();
    table.Require("model", price.model);
    table.Require("input", price.input);
    table.Require("output", price.output);
  });
}

}  // namespace cordon::profile
