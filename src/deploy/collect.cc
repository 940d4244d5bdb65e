#include <unistd.h>

#include <algorithm>
#include <map>

#include "cordon/deploy/job.h"
#include "job_remote.h"

namespace cordon::deploy {
namespace {

// Whoever can push to the remote can make a record, so that is all that vouches for one.
Status ImportRecord(const GitIn& git, const std::string& commit,
                    const journal::StateDirectory& state, Collected& collected) {
  const Stamp stamp = CORDON_TRY(StampOf(git, commit));
  collected.run = stamp.run;
  collected.state = stamp.state;
  if (stamp.state == Stamp::kClaimed) return {};

  const Fd file = CORDON_TRY(MemoryFile());
  CORDON_TRY(git.Run({"cat-file", "blob", commit + ":" + kJournalEntry}, {}, file.get()));
  ::lseek(file.get(), 0, SEEK_SET);
  const auto runs = CORDON_TRY(journal::Import(state, file.get(), journal::TrustNamedKey()));
  if (runs.front().id != stamp.run) return Fail("its journal is not that of run {}", stamp.run);
  const Json ended = CORDON_TRY(journal::DigestRun(runs.front().journal())).ended;
  if (stamp.state != Stamp::kUnpushed) collected.state = StringMember(ended, "outcome");
  if (const Json& spend = Member(ended, "spend_usd"); spend.is_number())
    collected.spend_usd = spend;
  return {};
}

}  // namespace

Result<std::vector<Collected>> Collect(const std::string& remote,
                                       const std::vector<std::string>& tasks,
                                       const Environment& environment) {
  if (remote.starts_with('-')) return Fail("\"{}\" is not a remote", remote);
  const auto state = CORDON_TRY(journal::StateDirectory::Locate(environment));
  const GitIn git = CORDON_TRY(UsersGit(".", environment));
  const std::string all = fmt::format("{}*", kJobRefs);
  const auto refs = CORDON_TRY(ListRemote(git, remote, {all}));
  CORDON_TRY(git.Run({"fetch", "--no-tags", "--no-prune", "--no-write-fetch-head",
                      "--no-recurse-submodules", remote, fmt::format("+{0}:{0}", all)}));

  std::map<std::string, Collected> found;
  for (const std::string& task : tasks) found[task] = {.task = task, .state = "missing"};
  for (const auto& [ref, commit] : refs) {
    const std::size_t slash = ref.find('/', kJobRefs.size());
    if (!ref.starts_with(kJobRefs) || slash == std::string::npos) continue;
    const std::string task = ref.substr(kJobRefs.size(), slash - kJobRefs.size());
    const bool recorded = refs.contains(ref.substr(0, slash).append(kRecordRef));
    if (!recorded || (!tasks.empty() && !found.contains(task))) continue;
    Collected& collected = found[task];
    collected.task = task;
    if (ref.substr(slash) != kRecordRef) {
      collected.refs.push_back(ref);
    } else if (const Status imported = ImportRecord(git, commit, state, collected); !imported) {
      collected.state = "damaged";
      collected.problem = imported.error().message;
    }
  }
  std::vector<Collected> collected;
  for (auto& [task, one] : found) {
    if (one.state != Stamp::kUnpushed) {
      std::erase(one.refs,
                 fmt::format("{}{}/heads/{}", kJobRefs, task, profile::BranchOfTask(task)));
    }
    collected.push_back(std::move(one));
  }
  return collected;
}

}  // namespace cordon::deploy
