#include "cordon/journal/writer.h"

#include <unistd.h>

#include "append_file.h"
#include "checkpoint.h"
#include "cordon/base/sha256.h"
#include "cordon/base/text.h"
#include "cordon/journal/reader.h"
#include "line.h"
#include "secrets.h"
#include "signature.h"
#include "tail.h"
#include "totals.h"

namespace cordon::journal {
namespace {

// Even if every byte of it needs a six-byte escape, run_ended fits in the room kept for it.
constexpr std::size_t kMaxCauseDetail = AppendFile::kLastPieceRoom / 8;

Result<Seq> CountLines(const Path& journal) {
  Reader reader = CORDON_TRY(Reader::Open(journal));
  while (CORDON_TRY(reader.NextLine())) {
  }
  return reader.line_number();
}

Result<bool> HoldsRecord(const Path& journal, const Head& head) {
  Reader reader = CORDON_TRY(Reader::Open(journal));
  while (const auto line = CORDON_TRY(reader.NextLine())) {
    if (reader.line_number() == head.seq) return Sha256Hex(*line) == head.sha256;
  }
  return false;
}

}  // namespace

struct Writer::File {
  File(Run of, Fd fd, std::uint64_t size, std::vector<std::string> held)
      : run(std::move(of)), out(run.journal(), std::move(fd), size), secrets(std::move(held)) {}

  std::string Format(const Record& record) const {
    const std::string time = FormatTime(std::chrono::system_clock::now());
    const Header header{head.seq + 1, time, run.id, record.type, head.sha256};
    std::string line = FormatLine(header, record.fields);
    if (secrets.AppearIn(line)) line = FormatLine(header, secrets.Redact(record.fields));
    return line;
  }

  // A new signature must not bless a journal that was cut or changed since the last.
  Status CheckNothingLost() const {
    const std::optional<SignedHead> last = ReadCheckpoint(run.journal());
    // The digests differ only after a crash or damage, which spares an ordinary call the search.
    if (!last || last->head.sha256 == inherited) return {};
    if (CORDON_TRY(HoldsRecord(run.journal(), last->head))) return {};
    return Fail("{} has lost or changed record {}; see `cordon verify {}`", run.journal(),
                last->head.seq, run.id);
  }

  Run run;
  AppendFile out;
  Secrets secrets;
  Head head{0, std::string(kFirstPrev)};
  // The last record that an earlier writer left, or that this one has checkpointed.
  std::string inherited;
  std::optional<Json> seal;
};

Writer::Writer(std::unique_ptr<File> file) : file_(std::move(file)) {}
Writer::Writer(Writer&&) noexcept = default;
Writer& Writer::operator=(Writer&&) noexcept = default;
Writer::~Writer() = default;

Result<Writer> Writer::Create(const Run& run, std::vector<std::string> secrets) {
  CORDON_TRY(MakeDirectories(run.directory));
  Fd fd = CORDON_TRY(Open(run.journal(), O_WRONLY | O_APPEND | O_CREAT, 0600));
  if (::lseek(fd.get(), 0, SEEK_END) != 0) return Fail("{} already has records", run.journal());
  return Writer(std::make_unique<File>(run, std::move(fd), 0, std::move(secrets)));
}

Result<Writer> Writer::Resume(const Run& run, std::vector<std::string> secrets) {
  Fd fd = CORDON_TRY(Open(run.journal(), O_RDWR | O_APPEND));
  const Tail tail = CORDON_TRY(ReadTail(fd.get()));
  Writer writer(std::make_unique<File>(run, std::move(fd), tail.end, std::move(secrets)));
  File& file = *writer.file_;

  if (tail.end > 0) {
    // A damaged line stays where it is, for `verify` to name.
    const std::optional<Header> header = ParseHeader(tail.last_line);
    file.head.seq = header ? header->seq : CORDON_TRY(CountLines(run.journal()));
    file.head.sha256 = file.inherited = Sha256Hex(tail.last_line);
    if (header && header->type == "run_ended") {
      file.seal = CORDON_TRY(ParseRecord(tail.last_line));
      return writer;
    }
  }
  if (tail.torn > 0) {
    // No verdict was released on a line that is not whole. On a full disk the note gives way to
    // the seal.
    CORDON_TRY(file.out.Truncate(tail.end));
    [[maybe_unused]] const auto noted = writer.Append({"torn_line", {{"bytes", tail.torn}}});
  }
  return writer;
}

Result<Seq> Writer::Append(const Record& record) {
  if (sealed()) return Fail("the journal of run {} is sealed", file_->run.id);
  std::string line = file_->Format(record);
  CORDON_TRY(CheckReadable(line));
  std::string digest = Sha256Hex(line);
  line += '\n';
  CORDON_TRY(file_->out.Append(line));
  file_->head.sha256 = std::move(digest);
  return ++file_->head.seq;
}

Status Writer::Sync() {
  return file_->out.Sync();
}

Result<Json> Writer::Seal(const Ending& ending, const StateDirectory& state) {
  if (!sealed()) {
    CORDON_TRY(file_->CheckNothingLost());
    Record record{"run_ended", ToJson(ending)};
    // Redacted first, or a secret cut in two would not be recognised.
    record.fields["cause"]["detail"] =
        Abbreviate(file_->secrets.RedactText(ending.cause.detail), kMaxCauseDetail);
    record.fields.update(CORDON_TRY(Totals::Of(file_->run.journal())).Fields());
    const std::string line = CORDON_TRY(Sign(file_->Format(record), state));
    CORDON_TRY(file_->out.AppendLast(line + "\n"));
    file_->seal = CORDON_TRY(ParseRecord(line));
  }
  CORDON_TRY(Sync());
  // Or cutting the seal off would leave a journal that passes for an open one.
  RemoveCheckpoint(file_->run.journal());
  return *file_->seal;
}

Status Writer::Checkpoint(const StateDirectory& state) {
  if (sealed()) return {};
  CORDON_TRY(file_->CheckNothingLost());
  CORDON_TRY(WriteCheckpoint(file_->run.journal(), file_->head, state));
  file_->inherited = file_->head.sha256;
  return {};
}

bool Writer::sealed() const {
  return file_->seal.has_value();
}

std::uint64_t Writer::size() const {
  return file_->out.size();
}

}  // namespace cordon::journal
