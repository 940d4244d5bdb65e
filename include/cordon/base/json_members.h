#pragma once

#include <string>
#include <string_view>

#include "cordon/base/json.h"

// Like `Member`, these read whatever is absent or of another type as empty.
namespace cordon {

inline std::string TextOf(const Json& object, std::string_view key) {
  return std::string(StringMember(object, key));
}

inline bool FlagOf(const Json& object, std::string_view key) {
  return Member(object, key) == true;
}

inline double NumberOf(const Json& object, std::string_view key) {
  const Json& value = Member(object, key);
  return value.is_number() ? value.get<double>() : 0;
}

inline const Json::array_t& ListOf(const Json& object, std::string_view key) {
  static const Json::array_t kNone;
  const auto* list = Member(object, key).get_ptr<const Json::array_t*>();
  return list == nullptr ? kNone : *list;
}

}  // namespace cordon
