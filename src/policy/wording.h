#pragma once

#include <string>
#include <string_view>

#include "cordon/base/json.h"
#include "cordon/base/text.h"

namespace cordon::policy {

// A worker's text, short enough for a reason.
inline std::string Brief(std::string_view text) {
  return Abbreviate(text, 200);
}

// As a TOML string, whose escapes include JSON's.
inline std::string Quoted(std::string_view text) {
  return Dump(Abbreviate(text, 1000));
}

// The profile line that puts `entry` on a list.
inline std::string ListLine(std::string_view table, std::string_view key, std::string_view entry) {
  return fmt::format("[{}] {} = [{}]", table, key, Quoted(entry));
}

}  // namespace cordon::policy
