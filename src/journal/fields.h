#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/json_members.h"
#include "cordon/journal/records.h"

// Readers for a record's members. A journal may come from anywhere, so whatever is absent or of
// another type reads as empty.
namespace cordon::journal {

inline std::uint64_t CountOf(const Json& object, std::string_view key) {
  return static_cast<std::uint64_t>(IntegerMember(object, key).value_or(0));
}

inline std::optional<Seq> SeqOf(const Json& object, std::string_view key) {
  const Seq seq = CountOf(object, key);
  return seq == 0 ? std::nullopt : std::optional(seq);
}

// A string as it is, null as nothing, and any other value as JSON.
inline std::string AsText(const Json& value) {
  if (value.is_null()) return {};
  return value.is_string() ? value.get<std::string>() : Dump(value);
}

inline std::vector<std::string> TextsOf(const Json& object, std::string_view key) {
  std::vector<std::string> texts;
  for (const Json& value : ListOf(object, key)) texts.push_back(AsText(value));
  return texts;
}

template <typename Enum>
Result<Enum> EnumOf(const Json& object, std::string_view key) {
  const std::optional<Enum> value = FromName<Enum>(StringMember(object, key));
  if (!value) return Fail("the record has no valid \"{}\"", key);
  return *value;
}

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace cordon::journal
