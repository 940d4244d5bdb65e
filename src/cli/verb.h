#pragma once

#include <string_view>

#include "arguments.h"
#include "cordon/base/environment.h"
#include "cordon/base/result.h"

namespace cordon::cli {

// The headings of `cordon --help`, in order.
enum class Group { kWork, kCheck, kRead, kSteer, kHousekeeping };

// verbs/<name>.cc defines `extern const Verb k<Name>Verb`, and the build lists it.
struct Verb {
  std::string_view name;
  Group group;
  std::string_view summary;
  // Returns the exit status. An error is printed, and the status is then `failure_status`.
  Result<int> (*run)(Arguments& arguments, const Environment& environment);
  int failure_status = 2;
};

}  // namespace cordon::cli
