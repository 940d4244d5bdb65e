#include <cstring>

#include "cordon/base/sha256.h"
#include "journal/fixture.h"

namespace cordon::journal::sample {
namespace {

void Rechain(std::vector<std::string>& lines) {
  for (std::size_t i = 1; i < lines.size(); ++i) {
    lines[i].replace(lines[i].find(R"("prev":")") + 8, 64, Sha256Hex(lines[i - 1]));
  }
}

class VerifyTest : public JournalTest {
 public:
  Verification CheckCopy(const std::vector<std::string>& changed) const {
    PutLines(copy, changed);
    return Must(Verify(copy, key));
  }

  journal::Run run = FullRun(state);
  std::vector<std::string> lines = LinesOf(run.journal());
  std::optional<PublicKey> key = Must(OwnPublicKey(state));
  Path copy = scratch / "copy.jsonl";
};

TEST_F(VerifyTest, PassesAnIntactJournal) {
  const Verification found = CheckCopy(lines);
  EXPECT_EQ(found.integrity, Integrity::kSealed);
  EXPECT_EQ(found.records, lines.size());
  EXPECT_EQ(found.head, Sha256Hex(lines.back()));
}

TEST_F(VerifyTest, NamesTheRecordWhicheverByteIsChanged) {
  Recording small(state);
  small.Add(Answered{"one"});
  small.Add(Answered{"two"});
  const std::string text = Get(small.Seal().journal());
  const std::size_t seal_type = text.find("run_ended");
  Seq seq = 1;
  for (std::size_t i = 0; i < text.size(); ++i) {
    // A record without its newline swallows the next, and a seal of another type is no seal.
    const bool loses_next = (text[i] == '\n' && seq < 3) ||
                            (i >= seal_type && i < seal_type + std::strlen("run_ended"));
    for (const int bit : {0x01, 0x20}) {
      std::string changed = text;
      changed[i] = static_cast<char>(changed[i] ^ bit);
      Put(copy, changed);
      const Verification found = Must(Verify(copy, key));
      ASSERT_EQ(found.integrity, Integrity::kFailed) << i;
      ASSERT_EQ(found.first_bad, loses_next ? seq + 1 : seq) << i << found.message;
    }
    if (text[i] == '\n') ++seq;
  }
}

TEST_F(VerifyTest, NamesTheRecordThatWasDeletedMovedOrCutOff) {
  for (std::ptrdiff_t i = 0; i < std::ssize(lines); ++i) {
    std::vector<std::string> changed = lines;
    changed.erase(changed.begin() + i);
    EXPECT_EQ(CheckCopy(changed).first_bad, Seq(i + 1));
    EXPECT_EQ(CheckCopy({lines.begin(), lines.begin() + i}).first_bad, Seq(i + 1));
    if (i == 0) continue;
    changed = lines;
    std::swap(changed[i - 1], changed[i]);
    EXPECT_EQ(CheckCopy(changed).first_bad, Seq(i));
  }
}

TEST_F(VerifyTest, FailsARecomputedChain) {
  std::string& denial = lines[kPublishCall - 1];
  denial.replace(denial.find("deny"), 4, "allow");
  Rechain(lines);
  const Verification found = CheckCopy(lines);
  EXPECT_EQ(found.first_bad, lines.size());
  EXPECT_THAT(found.message, HasSubstr("rebuilt"));
}

TEST_F(VerifyTest, FailsWhatFollowsTheSeal) {
  Put(copy, Get(run.journal()) + "x");
  EXPECT_EQ(Must(Verify(copy, key)).first_bad, lines.size() + 1);
  lines.push_back(lines.back());
  EXPECT_EQ(CheckCopy(lines).first_bad, lines.size());
}

TEST_F(VerifyTest, DoesNotTrustTheKeyThatAJournalNames) {
  const StateDirectory forger = StateAt(scratch / "forger");
  const Path forged = FullRun(forger).journal();
  EXPECT_EQ(Must(Verify(forged, Must(OwnPublicKey(forger)))).integrity, Integrity::kSealed);
  EXPECT_EQ(Must(Verify(forged, key)).integrity, Integrity::kFailed);
  EXPECT_EQ(Must(Verify(forged, std::nullopt)).integrity, Integrity::kFailed);
}

TEST_F(VerifyTest, FailsAnotherRunsJournalInItsPlace) {
  Put(run.journal(), Get(FullRun(state).journal()));
  EXPECT_THAT(Check(run).message, HasSubstr("another run"));
}

TEST_F(VerifyTest, ARunIsInProgressOnlyWhileItsProcessesLive) {
  Recording live(state);
  live.Add(Answered{"one"});
  EXPECT_EQ(Check(live.live.run).integrity, Integrity::kInProgress);
  live.live.lock.Reset();
  EXPECT_EQ(Check(live.live.run).integrity, Integrity::kFailed);
}

TEST_F(VerifyTest, AGuardedSessionIsSignedToItsEnd) {
  const auto session = GuardSession(state, 3);
  EXPECT_EQ(Check(session).integrity, Integrity::kCheckpointed);

  // As after a crash between a record and its checkpoint, which the next call makes good.
  Must(Must(Writer::Resume(session)).Append(ToRecord(Answered{})));
  EXPECT_EQ(Check(session).integrity, Integrity::kInProgress);
  Must(Must(Writer::Resume(session)).Checkpoint(state));
  EXPECT_EQ(Check(session).integrity, Integrity::kCheckpointed);
}

TEST_F(VerifyTest, ATruncatedSessionFailsAndIsNeverSignedAgain) {
  const auto session = GuardSession(state, 3);
  std::vector<std::string> cut = LinesOf(session.journal());
  cut.pop_back();
  PutLines(session.journal(), cut);
  EXPECT_EQ(Check(session).first_bad, 4U);

  Writer writer = Must(Writer::Resume(session));
  Must(writer.Append(ToRecord(Answered{})));
  EXPECT_THAT(ErrorOf(writer.Checkpoint(state)), HasSubstr("record 4"));
  EXPECT_THAT(ErrorOf(writer.Seal({}, state)), HasSubstr("record 4"));
  EXPECT_EQ(Check(session).first_bad, 4U);
}

TEST_F(VerifyTest, ASessionThatLostItsSealDoesNotPassAsOpen) {
  const auto session = GuardSession(state, 1);
  const std::string open = Get(session.journal());
  Must(Must(Writer::Resume(session)).Seal(Completed(), state));
  EXPECT_EQ(Check(session).integrity, Integrity::kSealed);
  Put(session.journal(), open);
  EXPECT_EQ(Check(session).integrity, Integrity::kFailed);
}

TEST_F(VerifyTest, AForgedCheckpointFails) {
  lines.pop_back();
  Put(scratch / "copy.checkpoint",
      Dump({{"seq", lines.size()}, {"sha256", Sha256Hex(lines.back())}}));
  EXPECT_THAT(CheckCopy(lines).message, HasSubstr("checkpoint fails"));
}

}  // namespace
}  // namespace cordon::journal::sample
