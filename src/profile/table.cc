#include "table.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "cordon/base/text.h"
#include "cordon/base/units.h"
#include "cordon/profile/profile.h"
#include "nearest.h"

namespace cordon::profile {

void Value::Reject(std::string_view complaint) const {
  if (reading_->error) return;
  const std::string subject =
      name_.empty() ? std::string(reading_->document) : fmt::format("`{}`", name_);
  reading_->error = Error{fmt::format("{}: {} {}", Place(), subject, complaint)};
}

bool Value::Expect(bool holds, std::string_view complaint) const {
  if (!holds) Reject(complaint);
  return holds;
}

void Value::To(bool& out) const {
  if (Expect(json_->is_boolean(), "must be true or false, without quotes")) json_->get_to(out);
}

void Value::To(std::string& out) const {
  if (!Expect(json_->is_string(), "must be text, in quotes")) return;
  json_->get_to(out);
  Expect(out.find('\0') == std::string::npos, "must not hold a NUL character");
}

void Value::To(std::uint64_t& out) const {
  const bool whole = json_->is_number_integer() && json_->get<std::int64_t>() >= 0;
  if (Expect(whole, "must be a whole number, not negative and without quotes")) json_->get_to(out);
}

void Value::To(int& out) const {
  std::uint64_t wide = 0;
  To(wide);
  if (Expect(std::in_range<int>(wide), "is too large")) out = static_cast<int>(wide);
}

void Value::To(double& out) const {
  const bool amount = json_->is_number() && json_->get<double>() >= 0;
  if (Expect(amount, "must be a number, not negative and without quotes")) json_->get_to(out);
}

void Value::To(Duration& out) const {
  if (Expect(json_->is_string(), R"(must be a duration with a unit, such as "30m")")) {
    Take(ParseDuration(Text()), out);
  }
}

std::uint64_t Value::Size() const {
  std::uint64_t bytes = 0;
  if (json_->is_string()) {
    Take(ParseSize(Text()), bytes);
  } else {
    To(bytes);
  }
  return bytes;
}

std::string Value::Text() const {
  std::string text;
  To(text);
  return text;
}

std::string Value::Pattern() const {
  constexpr auto kInvisible = Names("\u00a0", "\u200b", "\u202f", "\u2060", "\ufeff");
  std::string text = Text();
  Expect(!Trim(text).empty(), "has an empty entry, which could never match");
  Expect(std::ranges::none_of(kInvisible,
                              [&](auto one) { return text.find(one) != std::string::npos; }),
         "holds a no-break or zero-width space, as pasted text may: type it again");
  return text;
}

std::string Value::Secret() const {
  std::string text = Text();
  if (!text.empty() && text != kRedacted) {
    reading_->secrets.push_back(text);
    *json_ = kRedacted;
  }
  return text;
}

std::vector<Value> Value::Items() const {
  std::vector<Value> items;
  if (!json_->is_array()) {
    Reject(json_->is_object() ? fmt::format("is a list: write [[{}]]", name_)
                              : "must be a list, in square brackets");
    return items;
  }
  items.reserve(json_->size());
  for (Json& item : *json_) {
    items.emplace_back(item, origin_->OfItem(items.size()), name_, *reading_);
  }
  return items;
}

std::vector<Value> Value::OneOrMore() const {
  return json_->is_array() ? Items() : std::vector{*this};
}

std::vector<std::pair<std::string, Value>> Value::Members() const {
  std::vector<std::pair<std::string, Value>> members;
  if (!Expect(json_->is_object(), "must be a table")) return members;
  for (auto& [key, member] : json_->get_ref<Json::object_t&>()) {
    members.emplace_back(key, MemberValue(key, member));
  }
  return members;
}

void Value::AsTable(const TableReader& read) const {
  if (!Expect(json_->is_object(), "must be a table")) return;
  Table table(*this);
  read(table);
  table.Finish();
}

std::optional<std::size_t> Value::Choose(std::span<const std::string_view> names) const {
  const std::string text = Text();
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return found - names.begin();
  Reject(fmt::format(R"(cannot be "{}": choose from "{}")", Abbreviate(text, 60),
                     fmt::join(names, R"(", ")")));
  return std::nullopt;
}

Value Value::MemberValue(const std::string& key, Json& member) const {
  return {member, origin_->OfMember(key), name_.empty() ? key : name_ + "." + key, *reading_};
}

std::optional<Value> Table::Find(std::string_view key) {
  known_.push_back(key);
  const auto found = value_.json_->find(key);
  if (found == value_.json_->end()) return std::nullopt;
  return value_.MemberValue(found.key(), *found);
}

std::vector<Value> Table::Items(std::string_view key) {
  const std::optional<Value> value = Find(key);
  return value ? value->Items() : std::vector<Value>();
}

void Table::Nested(std::string_view key, const TableReader& read) {
  if (const std::optional<Value> value = Find(key)) value->AsTable(read);
}

void Table::Each(std::string_view key, const TableReader& read) {
  for (const Value& item : Items(key)) item.AsTable(read);
}

void Table::Reject(std::string complaint) {
  if (complaint_.empty()) complaint_ = std::move(complaint);
}

void Table::Finish() const {
  if (value_.reading_->error) return;
  for (auto& [key, member] : value_.json_->get_ref<Json::object_t&>()) {
    if (std::ranges::find(known_, key) != known_.end()) continue;
    value_.MemberValue(key, member)
        .Reject(
            fmt::format("is an unknown key; the nearest valid one is `{}`", Nearest(key, known_)));
    return;
  }
  if (!complaint_.empty()) value_.Reject(complaint_);
}

}  // namespace cordon::profile
