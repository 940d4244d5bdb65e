#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/supervisor/run_plan.h"

// Carrying a harness's conversation from one run to the next.
namespace cordon::supervisor {

struct Resumption {
  journal::Inheritance inheritance;
  std::string session;
  std::vector<harness::GeneratedFile> files;
};

// Where a run keeps its conversation, if it has one.
Path ConversationFile(const journal::Run& run);

// What `request` takes over, if it names a run to resume. Takes that run's spend off the profile's
// cap.
Result<std::optional<Resumption>> PlanResumption(const RunRequest& request,
                                                 const journal::StateDirectory& state,
                                                 const Path& home, profile::Profile& profile);

// Saves a run's conversation in its directory, once the worker is dead.
class ConversationSaver {
 public:
  static bool IsWanted(const RunPlan& plan);
  // Call before the supervisor confines itself, with the worker's root.
  static Result<ConversationSaver> Open(const RunPlan& plan, int root);

  // What the supervisor must still be able to read.
  Path readable() const;

  // The `conversation` record, which vouches for the file or says why there is none.
  journal::Record Save(std::string_view session, const policy::State& state) const;

 private:
  ConversationSaver(const RunPlan& plan, Fd home, Fd file)
      : plan_(&plan), home_(std::move(home)), file_(std::move(file)) {}

  Result<std::string> Write() const;

  const RunPlan* plan_;
  Fd home_;  // keeps the private home in being after its namespace has gone
  Fd file_;
};

}  // namespace cordon::supervisor
