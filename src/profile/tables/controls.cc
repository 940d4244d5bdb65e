#include "tables/tables.h"

namespace cordon::profile {
namespace {

constexpr std::string_view kZeroLimit = "must be more than zero; for no limit, leave it out";

template <typename Bytes>
void ReadSizeLimit(Table& table, std::string_view key, Bytes& limit) {
  const std::optional<Value> value = table.Find(key);
  if (!value) return;
  limit = value->Size();
  if (limit == 0U) value->Reject(kZeroLimit);
}

template <typename T>
void ReadPositiveLimit(Table& table, std::string_view key, std::optional<T>& limit) {
  const std::optional<Value> value = table.Find(key);
  if (!value) return;
  value->To(limit);
  if (limit == T{}) value->Reject(kZeroLimit);
}

// A name becomes part of a file's name, and of a bare key in the line that would raise the budget.
void ReadDailyBudgets(Table& table, Limits& limits) {
  const std::optional<Value> budgets = table.Find("daily_usd");
  if (!budgets) return;
  if (!budgets->json().is_object()) budgets->Reject("needs a name, as in `daily_usd.nightly = 20`");
  for (const auto& [name, usd] : budgets->Members()) {
    const bool plain =
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
    if (!plain || name.empty() || name.size() > 64) {
      usd.Reject("must be named with 1 to 64 lower-case letters, digits, `-` and `_`");
    }
    usd.To(limits.daily_usd[name]);
  }
}

}  // namespace

void ReadControls(Table& top, Profile& profile) {
  top.Nested("limits", [&limits = profile.limits](Table& table) {
    ReadPositiveLimit(table, "time", limits.time);
    ReadSizeLimit(table, "memory", limits.memory);
    ReadPositiveLimit(table, "processes", limits.processes);
    ReadSizeLimit(table, "scratch", limits.scratch);
    table.Read("tool_calls", limits.tool_calls);
    table.Read("spend_usd", limits.spend_usd);
    ReadDailyBudgets(table, limits);
    ReadSizeLimit(table, "journal", limits.journal);
  });
  top.Nested("ask", [&ask = profile.ask](Table& table) {
    table.Read("mode", ask.mode);
    table.Read("timeout", ask.timeout);
    table.Read("notify", ask.notify);
  });
  top.Nested("containment", [&containment = profile.containment](Table& table) {
    table.Read("backend", containment.backend);
    table.Read("waive", containment.waive);
    table.Read("move_aside", containment.move_aside);
    table.Read("grace", containment.grace);
  });
}

}  // namespace cordon::profile
