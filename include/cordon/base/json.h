#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

#include "cordon/base/result.h"

namespace cordon {

using Json = nlohmann::json;

// Copying and printing a value recurse, so depth is bounded where values come in.
inline constexpr int kMaxJsonDepth = 128;

Result<Json> ParseJson(std::string_view text, int max_depth = kMaxJsonDepth);

// One line, with U+FFFD in place of bytes that are not UTF-8.
std::string Dump(const Json& value, int indent = -1);

// Readers for untrusted values. Whatever is absent or of another type reads as null or empty.
const Json& Member(const Json& object, std::string_view key);
std::string_view StringMember(const Json& object, std::string_view key);
std::optional<std::int64_t> IntegerMember(const Json& object, std::string_view key);

}  // namespace cordon
