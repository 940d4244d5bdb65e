#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "cordon/shell/analyze.h"
#include "support/files.h"

namespace cordon::shell {

using Lines = std::initializer_list<std::string_view>;

inline std::vector<std::string> CommandsOf(std::string_view line) {
  std::vector<std::string> commands;
  for (const Command& command : test::Must(Analyze(line)).commands) {
    commands.push_back(Join(command.words, " "));
  }
  return commands;
}

// What the line changes: "file", "-removed", "glob:pattern", "file?missing", and "?" for unknowns.
inline std::string ChangesOf(std::string_view line) {
  const Analysis analysis = test::Must(Analyze(line));
  std::vector<std::string> changes;
  for (const Target& target : analysis.targets) {
    if (target.use == Use::kRead) continue;
    changes.push_back(fmt::format("{}{}{}{}{}", target.use == Use::kRemove ? "-" : "",
                                  target.pattern ? "glob:" : "", target.path,
                                  target.if_missing.empty() ? "" : "?", target.if_missing));
  }
  if (!analysis.unknowns.empty()) changes.emplace_back("?");
  return Join(changes, " ");
}

inline std::vector<std::string> UnknownsOf(std::string_view line) {
  return test::Must(Analyze(line)).unknowns;
}

}  // namespace cordon::shell
