#include "checkpoint.h"

#include <unistd.h>

#include "cordon/base/lock.h"
#include "cordon/base/text.h"
#include "signature.h"

namespace cordon::journal {
namespace {

Path CheckpointPath(Path journal) {
  return journal.replace_extension("checkpoint");
}

}  // namespace

// In place, since the text never gets shorter, and replacing a file makes ext4 flush it.
Status WriteCheckpoint(const Path& journal, const Head& head, const StateDirectory& state) {
  const std::string text =
      CORDON_TRY(Sign(Dump({{"seq", head.seq}, {"sha256", head.sha256}}), state));
  const Fd fd = CORDON_TRY(OpenLocked(CheckpointPath(journal), O_WRONLY | O_CREAT, LOCK_EX));
  if (!WriteAll(fd.get(), text + "\n")) return FailErrno("cannot sign the end of {}", journal);
  return {};
}

void RemoveCheckpoint(const Path& journal) {
  ::unlink(CheckpointPath(journal).c_str());
}

std::optional<SignedHead> ReadCheckpoint(const Path& journal) {
  const auto fd = OpenLocked(CheckpointPath(journal), O_RDONLY, LOCK_SH);
  if (!fd) return std::nullopt;
  const std::string text(Trim(ReadAll(fd->get(), 1024).value_or("")));
  const Json value = ParseJson(text).value_or(Json());
  const auto seq = IntegerMember(value, "seq");
  if (seq.value_or(0) < 1) return std::nullopt;
  return SignedHead{{static_cast<Seq>(*seq), std::string(StringMember(value, "sha256"))}, text};
}

}  // namespace cordon::journal
