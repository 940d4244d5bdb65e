#pragma once

#include <span>
#include <string>

#include "cordon/journal/tree_show.h"

// What `explain` and a report both say of a tree. Nothing here is escaped.
namespace cordon::journal {

// Task, outcome, branch, commits, denials, spend and time.
Cells ReviewRow(const TaskSummary& task);
// "3 of 4 tasks completed, for $1.20."
std::string TallySentence(std::span<const TaskSummary> tasks);

// The table of tasks, and then the story of each child that has one. Empty for a run with none.
Result<std::string> ExplainTree(const Path& journal, Color color);

}  // namespace cordon::journal
