#pragma once

#include <optional>
#include <string>

#include "cordon/journal/records.h"

namespace cordon::net {

// Why Cordon answers a request itself. Each wire format has its own status and shape for these.
enum class Trouble {
  kInvalid,
  kForbidden,
  kNoRoute,
  kTooLarge,
  kOutOfBudget,
  kBusy,
  kUpstreamFailed,
  kUpstreamSilent,
};

struct Refusal {
  Trouble trouble = Trouble::kInvalid;
  std::string rule;
  std::string reason;
  std::string remedy;                  // the profile line that would permit the request
  std::optional<journal::Cause> stop;  // when a control has failed, and the run must end
};

}  // namespace cordon::net
