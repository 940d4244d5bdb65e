#include <algorithm>
#include <map>

#include "cordon/base/json_members.h"
#include "cordon/base/units.h"
#include "cordon/deploy/job.h"
#include "cordon/journal/reader.h"
#include "job_remote.h"
#include "scratch_directory.h"

namespace cordon::deploy {
namespace {

constexpr std::uint64_t kMaxJournalBytes = std::uint64_t{2} << 30;

// The record's journal, provided that it is the named run's and no other's.
Result<Fd> ExtractJournal(const GitIn& git, const std::string& commit, const Stamp& stamp) {
  const std::string blob = commit + ":" + kJournalEntry;
  if (std::stoull(CORDON_TRY(git.Run({"cat-file", "-s", blob}))) > kMaxJournalBytes) {
    return Fail("its journal is larger than {}", FormatSize(kMaxJournalBytes));
  }
  const ScratchDirectory scratch = CORDON_TRY(MakeScratch(git.environment));
  const Path path = scratch.path() / kJournalEntry;
  const Fd file = CORDON_TRY(Open(path, O_WRONLY | O_CREAT, 0600));
  CORDON_TRY(git.Run({"cat-file", "blob", blob}, {}, file.get()));
  CORDON_TRY(journal::ForEachRecord(path, [&](const Json& record) -> Status {
    if (StringMember(record, "run") == stamp.run) return {};
    return Fail("its journal is not that of run {}", stamp.run);
  }));
  return Open(path, O_RDONLY);
}

// Whoever can push to the remote can make a record, so that is all that vouches for one. `work` is
// what the task asks for now, if that is known.
Status ImportRecord(const GitIn& git, const std::string& commit, std::string_view work,
                    const journal::StateDirectory& state, Collected& collected) {
  const Stamp stamp = CORDON_TRY(StampOf(git, commit));
  collected.run = stamp.run;
  collected.state = stamp.state;
  if (stamp.state != Stamp::kClaimed) {
    const Fd file = CORDON_TRY(ExtractJournal(git, commit, stamp));
    const auto runs = CORDON_TRY(journal::Import(state, file.get(), journal::TrustNamedKey()));
    const Json ended = CORDON_TRY(journal::DigestRun(runs.front().journal())).ended;
    if (stamp.state != Stamp::kUnpushed) collected.state = StringMember(ended, "outcome");
    collected.spend_usd = NumberOf(ended, "spend_usd");
  }
  if (!work.empty() && work != stamp.work) collected.state = "changed";
  return {};
}

}  // namespace

Result<std::vector<Collected>> Collect(const std::string& remote,
                                       const std::vector<profile::BatchTask>& tasks,
                                       const Environment& environment) {
  if (remote.starts_with('-')) return Fail("\"{}\" is not a remote", remote);
  const auto state = CORDON_TRY(journal::StateDirectory::Locate(environment));
  const GitIn git = CORDON_TRY(UsersGit(".", environment));
  const std::string all = fmt::format("{}*", kJobRefs);
  const auto refs = CORDON_TRY(ListRemote(git, remote, {all}));
  CORDON_TRY(git.Run({"fetch", "--no-tags", "--no-prune", "--no-write-fetch-head",
                      "--no-recurse-submodules", remote, fmt::format("+{0}:{0}", all)}));

  std::map<std::string, Collected> found;
  std::map<std::string, std::string> work;
  for (const profile::BatchTask& task : tasks) {
    found[task.name] = {.task = task.name, .state = "missing"};
    work[task.name] = WorkOf(task);
  }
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
    } else if (const Status imported = ImportRecord(git, commit, work[task], state, collected);
               !imported) {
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
