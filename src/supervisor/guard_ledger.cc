#include "guard_ledger.h"

#include <unistd.h>

#include <utility>

#include <boost/asio/post.hpp>

#include "cordon/base/json_members.h"
#include "cordon/base/lock.h"
#include "cordon/base/sha256.h"
#include "cordon/journal/key.h"

namespace cordon::supervisor {
namespace {

constexpr std::size_t kMaxSessionFile = std::size_t{64} << 20;

Result<Fd> LockSession(const Path& path) {
  Result<Fd> file = OpenLocked(path, O_RDWR | O_CREAT, LOCK_EX);
  if (file || file.error().code != ENOENT) return file;
  CORDON_TRY(MakeDirectories(path.parent_path()));
  return OpenLocked(path, O_RDWR | O_CREAT, LOCK_EX);
}

}  // namespace

void GuardLedger::Select(std::string_view key,
                         std::function<std::vector<journal::Record>()> opening) {
  file_ = state_.path() / "sessions" / Sha256Hex(key).substr(0, 32);
  opening_ = std::move(opening);
}

Status GuardLedger::Update(const std::function<Status(Memory&)>& step) {
  const Fd file = CORDON_TRY(LockSession(file_));
  Memory memory = CORDON_TRY(Load(file.get()));
  CORDON_TRY(step(memory));
  CORDON_TRY(Save(file.get(), memory));
  if (std::exchange(appended_, false)) {
    CORDON_TRY(writer_->Sync());
    CORDON_TRY(writer_->Checkpoint(state_));
  }
  writer_.reset();
  return {};
}

Result<journal::Seq> GuardLedger::Append(const journal::Record& record) {
  appended_ = true;
  return writer_->Append(record);
}

// Nothing else is waiting on this process's loop, so Update has synced already.
void GuardLedger::WhenDurable(std::function<void(const Status&)> done) {
  boost::asio::post(io_, [done = std::move(done)] { done({}); });
}

Result<std::string> GuardLedger::WhyStopped() const {
  const Result<std::string> text = ReadFile(StopFile(), kMaxSessionFile);
  if (!text) return text.error().code == ENOENT ? Result<std::string>("") : text;
  return TextOf(CORDON_TRY(ParseJson(*text)), "why");
}

Status GuardLedger::MarkStopped(std::string_view why) const {
  return ReplaceFile(StopFile(), Dump({{"run", run_id_}, {"why", why}}));
}

Result<Memory> GuardLedger::Load(int file) {
  const std::string text = CORDON_TRY(ReadAll(file, kMaxSessionFile));
  const Json saved = ParseJson(text, 2 * kMaxJsonDepth).value_or(Json());
  run_id_ = StringMember(saved, "run");
  if (run_id_.empty() && !text.empty()) {
    return Fail("{} is damaged; remove it to count this session's calls afresh", file_);
  }
  const journal::Run run = state_.At(run_id_);
  // A session outlives a journal that was pruned.
  if (run_id_.empty() || ::access(run.journal().c_str(), F_OK) != 0) {
    CORDON_TRY(Begin());
    return Memory();
  }
  writer_ = CORDON_TRY(journal::Writer::Resume(run, secrets_));
  return Memory::FromJson(Member(saved, "memory"));
}

Status GuardLedger::Begin() {
  const journal::Run run = state_.NameRun();
  run_id_ = run.id;
  CORDON_TRY(journal::EnsureKey(state_));
  writer_ = CORDON_TRY(journal::Writer::Create(run, secrets_));
  for (const journal::Record& record : opening_()) CORDON_TRY(Append(record));
  return {};
}

// In place, since the lock belongs to this inode. Padding with spaces stands in for truncation,
// which would be a second step for a kill to fall between.
Status GuardLedger::Save(int file, const Memory& memory) {
  std::string text = Dump({{"run", run_id_}, {"memory", memory.ToJson()}});
  const auto size = static_cast<std::size_t>(::lseek(file, 0, SEEK_END));
  if (text.size() < size) text.resize(size, ' ');
  ::lseek(file, 0, SEEK_SET);
  return WriteAll(file, text);
}

}  // namespace cordon::supervisor
