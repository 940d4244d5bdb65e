#include "cordon/journal/verify.h"

#include "checkpoint.h"
#include "cordon/base/sha256.h"
#include "cordon/journal/reader.h"
#include "fields.h"
#include "line.h"
#include "signature.h"
#include "words.h"

namespace cordon::journal {
namespace {

Verification Bad(Seq seq, std::string_view problem) {
  return {.records = seq - 1,
          .first_bad = seq,
          .message = fmt::format("Record {} is the first bad record: {}.", seq, problem)};
}

class ChainWalk {
 public:
  // Whether the run is live, and its checkpoint, are read before its records: in the other order a
  // run that ended in between would look cut short.
  ChainWalk(const Path& journal, Reader reader, const std::optional<PublicKey>& trusted,
            std::string_view run)
      : reader_(std::move(reader)),
        trusted_(trusted),
        run_(run),
        live_(IsBeingWritten(journal)),
        checkpoint_(ReadCheckpoint(journal)) {}

  Result<Verification> Walk() {
    while (true) {
      const auto line = reader_.NextLine();
      if (!line && line.error().code == EMSGSIZE) return Bad(head_.seq + 1, "it is too long");
      if (!line) return Failure(line.error());
      if (!*line) return Conclude();
      if (std::optional<Verification> bad = Check(**line)) return *bad;
    }
  }

 private:
  std::optional<Verification> Check(std::string_view line) {
    const Seq seq = head_.seq + 1;
    if (sealed_) return Bad(seq, "it was added after the seal");
    const std::optional<Header> header = ParseHeader(line);
    if (!header) return Bad(seq, "it is not a record as this version of Cordon writes them");
    if (header->seq != seq) {
      return Bad(seq, fmt::format("it is missing or out of order, and record {} is in its place",
                                  header->seq));
    }
    if (header->prev != head_.sha256) return BlameBrokenLink(line, *header);
    if (!run_.empty() && header->run != run_) return Bad(seq, "it belongs to another run");
    if (header->type == "run_ended") {
      if (const Status good = CheckSigned(line); !good) return Bad(seq, good.error().message);
      sealed_ = true;
      original_ = TextOf(ParseRecord(line).value_or(Json()), "abridges");
    }
    head_ = {seq, Sha256Hex(line)};
    if (checkpoint_ && checkpoint_->head.seq == seq && checkpoint_->head.sha256 != head_.sha256) {
      return Bad(seq,
                 "it is not the record that was signed: it was changed, or the chain before "
                 "it was rebuilt");
    }
    return std::nullopt;
  }

  // Either the earlier record changed or this one's `prev` did. It is the latter if putting `prev`
  // right gives the line that the next record, or the signature, vouches for.
  Verification BlameBrokenLink(std::string_view line, const Header& header) {
    std::string mended(line);
    mended.replace(header.prev.data() - line.data(), header.prev.size(), head_.sha256);
    const auto next = ParseHeader(reader_.NextLine().value_or(std::nullopt).value_or(""));
    if (header.seq == 1 || (next && next->prev == Sha256Hex(mended)) || CheckSigned(mended)) {
      return Bad(header.seq, "its link to the record before it was changed");
    }
    return Bad(head_.seq, "it was changed, and no longer has the digest that the next one holds");
  }

  Status CheckSigned(std::string_view text) const {
    if (trusted_) return CheckSignature(text, *trusted_);
    return Fail("there is no trusted key to check its signature with; see `cordon verify --key`");
  }

  Verification Whole(Integrity integrity, std::string_view state) const {
    return {.integrity = integrity,
            .records = head_.seq,
            .head = original_.empty() ? head_.sha256 : original_,
            .message =
                fmt::format("The chain of {} is intact{}.", Counted(head_.seq, "record"), state)};
  }

  Verification Conclude() const {
    const Seq next = head_.seq + 1;
    const bool torn = reader_.unfinished() > 0;
    if (sealed_ && torn) return Bad(next, "it was added after the seal");
    if (sealed_) {
      return Whole(Integrity::kSealed,
                   fmt::format(", and its seal bears the trusted signature{}",
                               original_.empty() ? "" : "; it is an abridged copy"));
    }
    if (live_) {
      return Whole(Integrity::kInProgress, " so far, but unsigned: the run is in progress");
    }
    if (!checkpoint_ || checkpoint_->head.seq >= next) {
      return Bad(next, fmt::format("it is {}, and there is no seal: the journal was truncated",
                                   torn ? "torn" : "missing"));
    }
    if (const Status good = CheckSigned(checkpoint_->text); !good) {
      return Bad(checkpoint_->head.seq, "its checkpoint fails, as " + good.error().message);
    }
    if (checkpoint_->head.seq == head_.seq && !torn) {
      return Whole(Integrity::kCheckpointed, " and signed to its end; the session is not sealed");
    }
    return Whole(Integrity::kInProgress,
                 fmt::format(", but signed only up to record {}", checkpoint_->head.seq));
  }

  Reader reader_;
  std::optional<PublicKey> trusted_;
  std::string_view run_;
  bool live_;
  std::optional<SignedHead> checkpoint_;
  Head head_{0, std::string(kFirstPrev)};
  bool sealed_ = false;
  // An abridged copy stands for the journal with this head, so that a parent's digest of it holds.
  std::string original_;
};

}  // namespace

Result<Verification> Verify(const Path& journal, const std::optional<PublicKey>& trusted,
                            std::string_view run) {
  return ChainWalk(journal, CORDON_TRY(Reader::Open(journal)), trusted, run).Walk();
}

Result<Verification> VerifyOwn(const Run& run, const StateDirectory& state) {
  return Verify(run.journal(), CORDON_TRY(OwnPublicKey(state)), run.id);
}

Json ToJson(const Verification& verification) {
  return {{"integrity", Name(verification.integrity)},
          {"records", verification.records},
          {"head", verification.head},
          {"first_bad", OrNull(verification.first_bad)},
          {"message", verification.message}};
}

}  // namespace cordon::journal
