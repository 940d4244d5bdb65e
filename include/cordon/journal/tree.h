#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cordon/journal/records.h"
#include "cordon/journal/state_directory.h"
#include "cordon/journal/verify.h"

// A batch or an MCP session is a run whose workers are runs of their own. Each child's journal
// names the parent, and the parent's holds the digest of each child's last record.
namespace cordon::journal {

struct ChildEnd {
  Ending ending;
  // The digest of its last record. Empty if it ended before it had a journal.
  std::string head;
  Json totals = Json::object();
  double spend_usd = 0;
  double unmeasured_usd = 0;  // of that
  Duration elapsed{};
  std::string worktree;
  std::string branch;  // where its HEAD was left
  std::string commit_before;
  std::string commit_after;
  std::uint64_t changed_files = 0;
  // Some of its work was kept under refs/cordon, was set aside or did not land.
  bool rescued = false;
};

// One attempt at a task.
struct Child {
  Run run;
  std::string task;
  std::string branch;
  std::string profile;
  // Of the prompt or the command, by which an edited task is told from the one that ran.
  std::string work_sha256;
  Path output;
  std::optional<ChildEnd> end;

  bool completed() const { return end && end->ending.outcome == Outcome::kCompleted; }
};

// A parent, and the digest of its last record when another came to continue it.
struct Link {
  Run run;
  std::string head;
};

struct Tree {
  // The parents that this one continues, oldest first.
  std::vector<Link> earlier;
  // Theirs and its own, in the order in which they started.
  std::vector<Child> children;
};

bool IsParent(const Json& run_started);
// Where a parent keeps the standard output and error of a task.
Path OutputOf(const Run& parent, std::string_view task);
// The digest of a journal's last record.
Result<std::string> HeadOf(const Path& journal);

// `child_started`, or `child_ended` for a child that has an end.
Record ToRecord(const Child& child);
// From a child's sealed journal.
Result<ChildEnd> ReadChildEnd(const Run& child);

// Empty for a run that is no parent. The other journals are looked for as they lie in `runs/`.
Result<Tree> ReadTree(const Path& journal);
// The same without the parents that it continues.
Result<std::vector<Child>> ReadChildren(const Path& journal);

// As Verify, and then every journal of the tree, each of which must be the one that was sealed.
Result<Verification> VerifyTree(const Path& journal, const std::optional<PublicKey>& trusted,
                                std::string_view run = {});

// All the attempts at one task, as one.
struct TaskSummary {
  Child latest;
  int attempts = 0;
  std::uint64_t denials = 0;
  double spend_usd = 0;
  Duration elapsed{};
  // The commit that the first attempt began on, and where the last left the branch.
  std::string base;
  std::string tip;

  // Each attempt counts once, when it has ended.
  void Add(const Child& attempt);
};

// In the order in which the tasks first started.
std::vector<TaskSummary> Summarize(const std::vector<Child>& children);

// ResultJson of the latest attempt, with the task's name, worktree and output.
Json ToJson(const TaskSummary& task);

}  // namespace cordon::journal
