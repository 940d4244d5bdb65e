#pragma once

#include <string>
#include <vector>

#include "cordon/profile/vocabulary.h"

namespace cordon::profile {

// A [[rule]] entry.
struct Rule {
  std::string id;
  Verdict verdict = Verdict::kDeny;
  std::string reason;
};

// The [policy] table and the [[rule]] list.
struct Policy {
  Verdict fallback = Verdict::kAllow;
  std::vector<Rule> rules;
};

}  // namespace cordon::profile
