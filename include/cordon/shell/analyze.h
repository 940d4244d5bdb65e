#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/result.h"

namespace cordon::shell {

struct Command {
  // Unquoted, with the program's bare name first. A word that is only known at run time keeps its
  // source text. A wrapper and the command it runs are each listed.
  std::vector<std::string> words;
};

enum class Use { kRead, kWrite, kRemove };

struct Target {
  // Relative to where the line starts, after any `cd`. A leading "~" means the home directory.
  std::string path;
  Use use = Use::kWrite;
};

struct Analysis {
  std::vector<Command> commands;
  std::vector<Target> targets;
  // What cannot be known without running the line, a phrase each.
  std::vector<std::string> unknowns;
};

// Fails only past the limits of size and nesting. What does not parse is an unknown.
Result<Analysis> Analyze(std::string_view line);

}  // namespace cordon::shell
