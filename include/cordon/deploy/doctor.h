#pragma once

#include <string>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/base/names.h"
#include "cordon/profile/profile.h"

// What this host can give a worker, found out by running workers.
namespace cordon::deploy {

enum class Health {
  kOk,
  kFailed,
  // The back end's shipped profile does without it.
  kWaived,
  // Not on this host or back end, and not needed until something asks for it.
  kAbsent,
};
constexpr auto NamesOf(Health) {
  return Names("ok", "failed", "waived", "absent");
}

struct Finding {
  std::string name;
  Health health = Health::kOk;
  // The mechanism or version, or else the cause and the fix.
  std::string detail;
};

// Whether none has failed.
bool Healthy(const std::vector<Finding>& findings);

// Makes real runs in a scratch repository, with a state directory of their own, and reads their
// journals. It is an error only if there is nowhere to make them.
Result<std::vector<Finding>> ExamineBackend(profile::Backend backend,
                                            const Environment& environment);

// The kernel, git and the state directory.
std::vector<Finding> ExamineHost(const Environment& environment);

// Each shipped harness, as `cordon run` would find it from the current directory.
Result<std::vector<Finding>> ExamineHarnesses(const Environment& environment);

}  // namespace cordon::deploy
