#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <tuple>

#include "cordon/base/sha256.h"
#include "cordon/journal/reader.h"
#include "cordon/journal/transfer.h"
#include "cordon/journal/verify.h"
#include "line.h"
#include "signature.h"

// The chain covers whole lines, so the first signature can vouch for nothing before a line that is
// left out. An abridged journal therefore has a chain and a seal of its own.
namespace cordon::journal {
namespace {

constexpr std::string_view kWithheld = "[withheld]";

// A type that is in neither list is withheld whole.
constexpr auto kTypesKeptWhole =
    Names("run_started", "control", "control_fired", "ask", "decision", "repeated", "landed",
          "conversation", "torn_line", "child_started", "child_ended");
constexpr std::pair<std::string_view, std::string_view> kWithheldMembers[] = {
    {"model_turn", "request"},
    {"model_turn", "response"},
    {"model_turn", "error"},
    {"tool_result", "output"},
    {"answer", "answer"}};

bool IsWithheld(std::string_view type, std::string_view member) {
  return std::ranges::count(kWithheldMembers, std::pair(type, member)) > 0 ||
         std::ranges::none_of(kWithheldMembers, [&](auto known) { return known.first == type; });
}

// A terminal's screen shows turns and output, and the terminal's own verdicts quote it. A worker
// that fails gives its answer or its screen as the cause.
bool MayQuoteWorker(std::string_view line) {
  return std::ranges::any_of(
      Names(R"("screen":")", R"(:"terminal")", R"(:"worker_failed")"),
      [&](std::string_view sign) { return line.find(sign) != std::string_view::npos; });
}

void WithholdQuotations(Json& value) {
  if (!value.is_structured()) return;
  const bool quoting = StringMember(value, "rule") == "terminal" ||
                       StringMember(value, "control") == "terminal" ||
                       StringMember(value, "code") == "worker_failed";
  for (const auto& [member, inner] : value.items()) {
    const bool quotes =
        member == "screen" || (quoting && (member == "reason" || member == "detail"));
    if (quotes && !StringMember(value, member).empty()) inner = kWithheld;
    WithholdQuotations(inner);
  }
}

// `header` is the line's own, and `prev` the digest of the line before it in the new chain.
Result<std::string> Abridge(std::string_view line, Header header, std::string_view prev,
                            const StateDirectory& state) {
  const bool kept_whole = std::ranges::count(kTypesKeptWhole, header.type) > 0;
  if (kept_whole && !MayQuoteWorker(line)) {
    return std::string(line).replace(header.prev.data() - line.data(), prev.size(), prev);
  }
  header.prev = prev;
  Json record = CORDON_TRY(ParseRecord(line));
  WithholdQuotations(record);
  if (header.type == "run_ended") {
    record.erase("signature");
    record["abridges"] = Sha256Hex(line);
    return Sign(FormatLine(header, record), state);
  }
  Json kept = {{"withheld", {{"sha256", Sha256Hex(line)}, {"bytes", line.size()}}}};
  for (const auto& [member, value] : record.items()) {
    if (kept_whole || !IsWithheld(header.type, member)) {
      kept[member] = std::move(value);
    } else if (member == "output" || member == "answer") {
      kept[member] = kWithheld;  // readers and the schema expect these two
    }
  }
  return FormatLine(header, kept);
}

Result<std::string> HeadOfSealed(const StateDirectory& state, const Run& run) {
  if (IsImported(run)) return Fail("run {} was imported: pass on {} itself", run.id, run.journal());
  const Verification found = CORDON_TRY(VerifyOwn(run, state));
  if (found.integrity == Integrity::kSealed) return found.head;
  return Fail("run {} cannot be exported, since it {}. {}", run.id,
              found.integrity == Integrity::kFailed ? "fails verification" : "is not sealed",
              found.message);
}

Status WriteJournal(const StateDirectory& state, const Run& run, std::string_view head,
                    Detail detail, int out) {
  constexpr std::size_t kBatchSize = 64 << 10;
  Reader reader = CORDON_TRY(Reader::Open(run.journal()));
  std::string read(kFirstPrev);
  std::string written(kFirstPrev);
  std::string batch;
  while (read != head) {
    // A new signature must not bless what was changed since the check.
    const std::string_view line = CORDON_TRY(reader.NextLine()).value_or("");
    const std::optional<Header> header = ParseHeader(line);
    const bool linked = header && header->prev == read;
    read = Sha256Hex(line);
    if (!linked || (header->type == "run_ended" && read != head)) {
      return Fail("{} changed during the export", run.journal());
    }
    if (detail == Detail::kWhole) {
      batch += line;
    } else {
      const std::string abridged = CORDON_TRY(Abridge(line, *header, written, state));
      written = Sha256Hex(abridged);
      batch += abridged;
    }
    batch += '\n';
    if (batch.size() >= kBatchSize) CORDON_TRY(WriteAll(out, std::exchange(batch, {})));
  }
  return WriteAll(out, batch);
}

}  // namespace

Status Export(const StateDirectory& state, const Run& run, Detail detail, int out) {
  return WriteJournal(state, run, CORDON_TRY(HeadOfSealed(state, run)), detail, out);
}

Status ExportInto(const StateDirectory& state, const Run& run, Detail detail,
                  const Path& directory) {
  const std::string head = CORDON_TRY(HeadOfSealed(state, run));
  const Run copy{run.id, directory / run.id};
  std::error_code absent;
  if (IsWithin(std::filesystem::weakly_canonical(copy.directory, absent), state.path())) {
    return Fail("{} is in the state directory; export to another", directory);
  }
  const Path key_file = directory / "key.pem";
  const std::string key = ToPem(CORDON_TRY(OwnPublicKey(state)).value());
  const Result<std::string> there = ReadFile(key_file, key.size() * 2);
  if (there ? *there != key : there.error().code != ENOENT && there.error().code != ENOTDIR) {
    return Fail("{} is not this machine's public key; export to another directory", key_file);
  }
  CORDON_TRY(MakeDirectories(copy.directory));
  CORDON_TRY(ReplaceFile(key_file, key));

  const Path draft = copy.journal() += ".part";
  const Fd out = CORDON_TRY(Open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0600));
  Status status = WriteJournal(state, run, head, detail, out.get());
  if (status && std::rename(draft.c_str(), copy.journal().c_str()) != 0) {
    status = FailErrno("cannot write {}", copy.journal());
  }
  if (!status) std::ignore = std::remove(draft.c_str());
  return status;
}

}  // namespace cordon::journal
