#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cordon/policy/decision.h"
#include "cordon/profile/profile.h"
#include "path_patterns.h"
#include "subject.h"

namespace cordon::policy {

// The profile's `filesystem.write` entries as absolute paths.
std::vector<std::string> WriteGrants(const profile::Profile& profile, const Scope& scope);

// The built-in rules on paths. In a sandbox they explain what the kernel or the closing sweep would
// do anyway; under `guard` they are all there is.
class Boundary {
 public:
  static Result<Boundary> Compile(const profile::Profile& profile, const Scope& scope);

  // At most one opinion for each rule, on the first path that breaks it.
  void Judge(const Subject& subject, std::vector<Opinion>& opinions) const;

 private:
  std::optional<Opinion> JudgePath(const Location& location, bool by_git_config) const;
  bool IsScratch(const Location& location) const;
  std::optional<Opinion> JudgeOutside(const Location& location) const;
  std::optional<Opinion> JudgeInside(const Location& location) const;

  bool contained_ = true;
  std::string root_;
  std::vector<std::string> scratch_;
  std::vector<std::string> grants_;
  std::vector<std::string> writable_;
  PathPatterns protect_;
  PathPatterns unprotect_;
  PathPatterns hide_;
};

}  // namespace cordon::policy
