#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cordon/profile/gateway.h"
#include "gateway/format.h"
#include "outbound/message.h"

namespace cordon::net {

enum class Billing { kFree, kLimitable, kNoOutputLimit };

// One of the few requests that inference needs.
struct Route {
  std::string_view name;
  const Format* format = nullptr;
  Billing billing = Billing::kLimitable;
  // What follows the base URL. No byte of it is the worker's, but for a well-formed model name.
  std::string path;
  std::string query;
  // Gemini gives these in the path; the others, in the body.
  std::string model;
  bool stream = false;
};

std::optional<Route> FindRoute(profile::Provider provider, std::string_view method,
                               std::string_view target);

// For errors that come before a route is known.
const Format& UsualFormat(profile::Provider provider);

bool IsModelName(std::string_view name);

// Only fields known to be harmless cross the gateway, in either direction.
Fields RequestFieldsToForward(const Fields& fields);
Fields ResponseFieldsToForward(const Fields& fields);

}  // namespace cordon::net
