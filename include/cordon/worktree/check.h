#pragma once

#include <string>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/base/json.h"
#include "cordon/base/names.h"
#include "cordon/profile/profile.h"

// Judges a change against a profile, however it was made. Nothing in the checkout is run, and none
// of its settings decides what is looked at.
namespace cordon::worktree::check {

// Where a change was found. kHistory is a commit whose change a later one undoes or replaces.
enum class Stage { kCommitted, kHistory, kStaged, kUnstaged };
constexpr auto NamesOf(Stage) {
  return Names("committed", "history", "staged", "unstaged");
}

struct Finding {
  std::string rule;
  std::string path;  // from the top of the worktree
  std::string reason;
  std::string remedy;  // the profile line that would permit it, if one would
  Stage stage = Stage::kCommitted;
  std::string commit;  // for kHistory
};

struct Request {
  Path directory;
  std::string base;
  // Its files in the worktree are read as the base has them.
  profile::Selection profile;
  bool committed_only = false;
};

struct Outcome {
  std::string base;
  std::string head;
  std::string profile;
  // By path, and one for each rule that the path breaks.
  std::vector<Finding> findings;
};

Result<Outcome> Check(const Request& request, const Environment& environment);

// Each of these is safe to print in a terminal or in the log of a CI job.
std::string FormatText(const Outcome& outcome);
std::string FormatJson(const Outcome& outcome);
std::string FormatSarif(const Outcome& outcome, std::string_view tool_version);
// For GitHub Actions: workflow commands, and Markdown for the step's summary.
std::string FormatAnnotations(const Outcome& outcome);
std::string FormatSummary(const Outcome& outcome);

// One sentence.
std::string Conclusion(const Outcome& outcome);
// Text in which no CI runner finds a command, provided that it does not begin a line.
std::string Inert(std::string_view text);

}  // namespace cordon::worktree::check
