#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/result.h"

namespace cordon::shell {

inline constexpr std::size_t kMaxLineSize = std::size_t{4} << 20;
// Compound commands, substitutions, calls, wrappers and nested shells all count.
inline constexpr int kMaxNesting = 100;

struct Command {
  // Unquoted, with the program's bare name first. A word that is only known at run time keeps its
  // source text. A wrapper and the command it runs are each listed.
  std::vector<std::string> words;
  // Set when part of the command is only known at run time: how many bytes of the words, joined
  // with spaces, come before that part. Anything may follow them.
  std::optional<std::size_t> certain;
};

// kRemove acts on a name and all below it, and does not follow a link in the last component.
enum class Use { kRead, kWrite, kRemove };

struct Target {
  // Relative to where the line starts, after any `cd`. A leading "~" means the home directory.
  std::string path;
  Use use = Use::kWrite;
  // The path is a file name pattern, with `\` before literal characters: see paths::Expand.
  bool pattern = false;
  // Set when the target is reached only if an earlier `cd` fails, as in `cd build; rm ../log`: the
  // directory, spelt as `path` is, that would have to be missing.
  std::string if_missing;
};

struct Analysis {
  std::vector<Command> commands;
  std::vector<Target> targets;
  // What cannot be known without running the line, a phrase each.
  std::vector<std::string> unknowns;
};

// Fails only past the limits of size, nesting and expansion. What does not parse is an unknown.
Result<Analysis> Analyze(std::string_view line);

}  // namespace cordon::shell
