#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/file.h"
#include "cordon/profile/profile.h"

// A batch file, as a value.
namespace cordon::profile {

struct BatchTask {
  std::string name;
  // Paths are absolute or start with "~/". The overrides hold the task's own model, hosts, time
  // and spend.
  Selection selection;
  // Exactly one of these is not empty.
  std::string prompt;
  std::vector<std::string> command;
  std::string place;  // "file:line"
};

struct Batch {
  Source source;
  // One ceiling over all tasks.
  std::optional<double> spend_usd;
  // At least one, each with a name of its own.
  std::vector<BatchTask> tasks;
};

// Reads the file and the prompt files that it names. Loads no profile.
Result<Batch> LoadBatch(const Path& file);

// A valid name is safe as a file's name and as the last part of a branch's.
Status CheckTaskName(std::string_view name);

// "cordon/<name>".
std::string BranchOfTask(std::string_view name);

}  // namespace cordon::profile
