#pragma once

#include <string>
#include <vector>

#include "arguments.h"
#include "cordon/journal/digest.h"
#include "cordon/supervisor/run_plan.h"

namespace cordon::cli {

// The options that `run` and `exec` share.
class LaunchOptions {
 public:
  // `profile_help` says what no -p means for this verb.
  LaunchOptions(Arguments& arguments, const std::string& profile_help);
  LaunchOptions(const LaunchOptions&) = delete;
  LaunchOptions& operator=(const LaunchOptions&) = delete;
  ~LaunchOptions() = default;

  struct Launch {
    supervisor::RunPlan plan;
    sandbox::Hull hull;
  };
  // Nothing after --dry-run, which prints the plan.
  Result<std::optional<Launch>> Prepare(supervisor::Task task,
                                        const Environment& environment) const;

  bool names_profile() const { return !profiles_.empty(); }

 private:
  Result<Json> Overrides() const;

  std::vector<std::string> profiles_;
  std::string directory_ = ".";
  std::string new_worktree_;
  bool dry_run_ = false;
  std::string model_;
  std::vector<std::string> allow_;
  std::string time_;
  std::string spend_;
  std::vector<std::string> daily_budgets_;
};

// `option` names where the text came from.
Result<double> ParseDollars(std::string_view option, std::string_view text);

void PrintSummary(const journal::RunDigest& digest, const Environment& environment);

}  // namespace cordon::cli
