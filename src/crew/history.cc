#include "history.h"

#include <sys/file.h>
#include <unistd.h>

#include "cordon/base/log.h"
#include "cordon/base/sha256.h"
#include "cordon/journal/query.h"
#include "cordon/supervisor/finish.h"
#include "cordon/supervisor/parent.h"

namespace cordon::crew {
namespace {

// A file keeps its history when it is edited. A pipe has only its content to be known by.
std::string KeyOf(const profile::Batch& batch, const worktree::Repository& repository) {
  std::error_code piped;
  const profile::Source& source = batch.source;
  const bool file = std::filesystem::is_regular_file(source.path, piped);
  return Sha256Hex(
      fmt::format("{}{}{}", file ? source.path : source.sha256, '\0', repository.common_directory));
}

}  // namespace

Result<History> History::Take(const journal::StateDirectory& state, const profile::Batch& batch,
                              const worktree::Repository& repository, bool fresh,
                              const Environment& environment) {
  constexpr std::size_t kMaxId = 256;
  const Path directory = state.path() / "batches";
  CORDON_TRY(MakeDirectories(directory));
  History history(CORDON_TRY(Open(directory / KeyOf(batch, repository), O_RDWR | O_CREAT, 0600)));
  if (::flock(history.pointer_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) return FailErrno("cannot lock a file in {}", directory);
    return Fail("{} is already running in this repository; see `cordon runs --outcome running`",
                batch.source.path);
  }
  const journal::Run latest = state.At(CORDON_TRY(ReadAll(history.pointer_.get(), kMaxId)));
  // A run that was pruned is forgotten.
  if (fresh || latest.id.empty() || ::access(latest.directory.c_str(), F_OK) != 0) return history;
  if (const Status read = history.Read(state, latest, environment); !read) {
    return Fail("cannot resume from run {}: {}; --fresh starts again", latest.id,
                read.error().message);
  }
  return history;
}

Status History::Read(const journal::StateDirectory& state, const journal::Run& run,
                     const Environment& environment) {
  if (!supervisor::AwaitOrphans(run, Duration::zero())) {
    log::Info("waiting for the workers of run {} to stop", run.id);
    supervisor::AwaitOrphans(run, Duration::max());
  }
  Status closed;
  if (journal::ListRun(run).unsealed) closed = supervisor::FinishAbandonedRuns(state, environment);
  // Without the seal, what was done and what was spent are not known.
  const journal::Verification checked = CORDON_TRY(journal::VerifyOwn(run, state));
  if (checked.integrity != journal::Integrity::kSealed) {
    return closed ? Fail("its journal does not verify") : closed;
  }
  latest_ = {run, checked.head};
  children_ = CORDON_TRY(journal::ReadTree(run.journal())).children;
  return {};
}

// Ids are all of one length, so the new one covers the old.
Status History::Add(const journal::Run& run) {
  const int fd = pointer_.get();
  if (::pwrite(fd, run.id.data(), run.id.size(), 0) != std::ssize(run.id) || ::fsync(fd) != 0) {
    return FailErrno("cannot note the run for a later resumption");
  }
  return {};
}

}  // namespace cordon::crew
