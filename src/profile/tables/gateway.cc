#include "tables/tables.h"

namespace cordon::profile {
namespace {

void ReadPrice(Table& table, Price& price) {
  table.Require("model", price.model);
  table.Require("input", price.input);
  table.Require("output", price.output);
  table.Read("cache_read", price.cache_read);
  table.Read("cache_write", price.cache_write);
  table.Read("max_output", price.max_output);
  table.Read("context_window", price.context_window);
  if (price.max_output == 0U || price.context_window == 0U) table.Reject("has a limit of 0 tokens");
}

void ReadGatewayTable(Table& table, Gateway& gateway) {
  table.Read("provider", gateway.provider);
  table.Read("base_url", gateway.base_url);
  if (const auto key = table.Find("key")) gateway.key = key->Secret();
  table.Read("key_env", gateway.key_env);
  table.Read("models", gateway.models);
  table.Read("provider_tools", gateway.provider_tools);
  table.Read("redact", gateway.redact);
  table.Read("record", gateway.record);
  table.Read("timeout", gateway.timeout);
  if (!gateway.key.empty() && !gateway.key_env.empty()) {
    table.Reject("takes `key` or `key_env`, not both");
  }
}

}  // namespace

void ReadGateway(Table& top, Profile& profile) {
  Gateway& gateway = profile.gateway;
  top.Nested("gateway", [&](Table& table) { ReadGatewayTable(table, gateway); });
  top.Each("price", [&](Table& table) { ReadPrice(table, gateway.prices.emplace_back()); });
}

}  // namespace cordon::profile
