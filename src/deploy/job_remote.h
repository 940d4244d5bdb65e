#pragma once

#include <map>
#include <string>
#include <string_view>

#include "cordon/profile/batch.h"
#include "git_in.h"

// All that Jobs share is the git remote. Below refs/cordon/jobs/<task>/ it holds `record`, whose
// making is the claim on the task, and whatever work is not on the task's branch.
namespace cordon::deploy {

inline constexpr std::string_view kJobRefs = "refs/cordon/jobs/";
inline constexpr std::string_view kRecordRef = "/record";
inline constexpr const char* kJournalEntry = "journal.jsonl";

// The subject of a record's commit.
struct Stamp {
  static constexpr std::string_view kClaimed = "claimed";
  static constexpr std::string_view kUnpushed = "unpushed";

  std::string state;  // one of those, or the run's outcome
  std::string run;
  std::string work;  // WorkOf its task

  std::string Subject() const;
};

// A digest of the prompt or command.
std::string WorkOf(const profile::BatchTask& task);

Result<Stamp> StampOf(const GitIn& git, const std::string& commit);

// Commits by ref, for the remote's refs that match.
Result<std::map<std::string, std::string>> ListRemote(const GitIn& git, const std::string& remote,
                                                      std::vector<std::string> patterns);

// Refuses what git would take for an option, and a URL with a password or token in it.
Status CheckRepository(std::string_view repository);

}  // namespace cordon::deploy
