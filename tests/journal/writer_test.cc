#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <unistd.h>

#include <thread>

#include "cordon/base/sha256.h"
#include "journal/fixture.h"

namespace cordon::journal::sample {
namespace {

using WriterTest = JournalTest;

TEST_F(WriterTest, ChainsEachRecordToThePreviousLine) {
  const auto run = FullRun(state);
  std::string prev(64, '0');
  Seq seq = 0;
  for (const std::string& line : LinesOf(run.journal())) {
    const Json record = Json::parse(line);
    EXPECT_EQ(record["v"], 1);
    EXPECT_EQ(record["seq"], ++seq);
    EXPECT_EQ(record["run"], run.id);
    EXPECT_EQ(record["prev"], prev);
    EXPECT_TRUE(ParseTime(StringMember(record, "time")));
    prev = Sha256Hex(line);
  }
  EXPECT_EQ(seq, 19U);
}

TEST_F(WriterTest, SealsWithTotalsAndChargesReservationsThatWereNeverSettled) {
  const Json ended = RecordsOf(FullRun(state)).back();
  EXPECT_EQ(ended["totals"],
            Json::parse(R"({"decisions": 7, "denials": 2, "auto_accepts": 1, "tool_calls": 3})"));
  EXPECT_EQ(ended["spend_usd"], 2.75);
  EXPECT_EQ(ended["unmeasured_usd"], 2.0);
  EXPECT_EQ(Must(EndingFromJson(ended)).cause.seq, 16U);
}

TEST_F(WriterTest, AWorkersInputCannotSwayTheTotals) {
  Recording run(state);
  run.Add(Allowed({.input = {{"verdict", "deny"}, {"auto_accepted", true}, {"spend_usd", 9}}}));
  const Json ended = RecordsOf(run.Seal()).back();
  EXPECT_EQ(ended["totals"]["denials"], 0);
  EXPECT_EQ(ended["totals"]["auto_accepts"], 0);
  EXPECT_EQ(ended["spend_usd"], 0);
}

TEST_F(WriterTest, SealingTwiceKeepsTheFirstEnding) {
  const auto run = FullRun(state);
  const std::string before = Get(run.journal());
  Writer again = Must(Writer::Resume(run));
  EXPECT_EQ(Must(again.Seal({}, state))["outcome"], "stopped");
  EXPECT_THAT(ErrorOf(again.Append(ToRecord(Answered{}))), HasSubstr("sealed"));
  EXPECT_EQ(Get(run.journal()), before);
  EXPECT_THAT(ErrorOf(Writer::Create(run)), HasSubstr("already has records"));
}

TEST_F(WriterTest, ResumesAfterACutAtAnyByte) {
  Recording whole(state);
  whole.Add(Answered{"one"});
  whole.Add(Answered{"two"});
  const auto& run = whole.live.run;
  const std::string text = Get(run.journal());
  for (std::size_t size = 0; size <= text.size(); ++size) {
    const std::string cut = text.substr(0, size);
    const std::string kept = cut.substr(0, cut.rfind('\n') + 1);
    Put(run.journal(), cut);
    Must(Must(Writer::Resume(run)).Seal({}, state));
    ASSERT_TRUE(Get(run.journal()).starts_with(kept)) << size;
    ASSERT_EQ(Get(run.journal()).find("torn_line") != std::string::npos, cut != kept) << size;
    ASSERT_EQ(Check(run).integrity, Integrity::kSealed) << size;
  }
}

TEST_F(WriterTest, ResumesAfterALongRecord) {
  Recording run(state);
  run.Add(Answered{"short"});
  run.Add(Answered{std::string(300'000, 'x')});
  EXPECT_EQ(Must(Must(Writer::Resume(run.live.run)).Seal({}, state))["seq"], 3);
  EXPECT_EQ(Check(run.live.run).integrity, Integrity::kSealed);
}

TEST_F(WriterTest, SealsOverADamagedLineAndLeavesItAsEvidence) {
  Recording run(state);
  run.Add(Answered{"one"});
  const Path journal = run.live.run.journal();
  Put(journal, Get(journal) + "junk\n");
  EXPECT_EQ(Must(Must(Writer::Resume(run.live.run)).Seal({}, state))["seq"], 3);
  EXPECT_EQ(Check(run.live.run).first_bad, 2U);
}

TEST_F(WriterTest, KeepsSecretsOut) {
  const std::string secret = "made-up\"key\\1234";
  Recording run(state, {secret, secret + "-longer", "x", ""});
  run.Add(Allowed({.input = {{secret, {"a " + secret + "-longer", secret + secret, "x"}}}}));
  const auto sealed = run.Seal({.cause = {.detail = std::string(1015, '.') + secret}});
  EXPECT_THAT(Get(sealed.journal()), Not(HasSubstr("made-up")));
  EXPECT_EQ(RecordsOf(sealed).front()["input"],
            Json::parse(R"({"[secret]": ["a [secret]", "[secret][secret]", "x"]})"));
}

TEST_F(WriterTest, RecordsInvalidUtf8AndTheDeepestInput) {
  const Json deep =
      Must(ParseJson(std::string(kMaxJsonDepth, '[') + std::string(kMaxJsonDepth, ']')));
  Recording run(state);
  run.Add(Answered{std::string("a\xff\n\0z", 5)});
  run.Add(Allowed({.input = deep}));
  const std::vector<Json> records = RecordsOf(run.Seal());
  EXPECT_EQ(records.at(0)["answer"], std::string("a\xef\xbf\xbd\n\0z", 7));
  EXPECT_EQ(records.at(1)["input"], deep);
}

TEST_F(WriterTest, SyncsBesideAppends) {
  Recording run(state);
  std::jthread syncer([&] {
    for (int i = 0; i < 50; ++i) EXPECT_TRUE(run.writer.Sync());
  });
  for (int i = 0; i < 500; ++i) run.Add(Answered{"more"});
  syncer.join();
  EXPECT_EQ(Check(run.Seal()).records, 501U);
}

TEST_F(WriterTest, ADecisionComesBackFromItsRecord) {
  Decided decided = Denied(Shell("npm publish --dry-run > out"));
  decided.original = Shell("npm publish");
  decided.ask = AskAnswer{AskOutcome::kRejected, "k3", Person{7, 8, true}, "no"};
  decided.tool_call_seq = 4;
  const Json fields = ToRecord(decided).fields;
  EXPECT_EQ(fields["input"]["command"], "npm publish");
  EXPECT_EQ(fields["rewritten_input"]["command"], "npm publish --dry-run > out");

  const Decided back = Must(DecidedFromRecord(fields));
  EXPECT_EQ(ToJson(back.event), ToJson(decided.event));
  EXPECT_EQ(ToJson(*back.original), ToJson(*decided.original));
  EXPECT_EQ(ToRecord(back).fields, fields);

  const Json result =
      ToRecord(Observed{{"Bash", Action::kShell, "a", true, "out"}, 6, decided.decision}).fields;
  EXPECT_EQ(ToRecord(Must(ObservedFromRecord(result))).fields, result);
}

// Exits with 0 if a journal that ran out of room says why, and can be sealed by another writer.
[[noreturn]] void FillAndSeal(const Path& directory, int expected_error,
                              const std::function<void()>& after_failure) {
  const StateDirectory state = StateAt(directory);
  Recording run(state);
  Result<Seq> appended;
  Seq last = 0;
  while ((appended = run.writer.Append(ToRecord(Answered{std::string(700, 'x')})))) {
    last = *appended;
  }
  after_failure();
  const Ending longest{.cause = {.detail = std::string(9000, '\x01')}};
  Must(Must(Writer::Resume(run.live.run)).Seal(longest, state));
  const Verification found = Must(VerifyOwn(run.live.run, state));
  const bool whole = found.integrity == Integrity::kSealed && found.records == last + 1;
  ::_exit(last > 0 && appended.error().code == expected_error && whole ? 0 : 1);
}

void MountSmallDisk(const Path& directory) {
  const std::string users = fmt::format("0 {} 1", ::geteuid());
  const std::string groups = fmt::format("0 {} 1", ::getegid());
  ASSERT_EQ(::unshare(CLONE_NEWUSER | CLONE_NEWNS), 0);
  Must(WriteFile("/proc/self/setgroups", "deny"));
  Must(WriteFile("/proc/self/uid_map", users));
  Must(WriteFile("/proc/self/gid_map", groups));
  ASSERT_EQ(::mount("tmpfs", directory.c_str(), "tmpfs", 0, "size=512k"), 0);
}

TEST_F(WriterTest, SealsOnAFullDisk) {
  const auto take_the_rest = [&] {
    if (WriteFile(scratch / "filler", std::string(1 << 20, 'x'))) ::_exit(2);
  };
  const auto fill = [&] {
    ASSERT_NO_FATAL_FAILURE(MountSmallDisk(scratch.path()));
    FillAndSeal(scratch / "state", ENOSPC, take_the_rest);
  };
  EXPECT_EXIT(fill(), testing::ExitedWithCode(0), "");
}

TEST_F(WriterTest, SealsUnderAFileSizeLimit) {
  const auto fill = [&] {
    const rlimit limit{50'000, 50'000};
    ASSERT_EQ(::setrlimit(RLIMIT_FSIZE, &limit), 0);
    FillAndSeal(scratch / "state", EFBIG, [] {});
  };
  EXPECT_EXIT(fill(), testing::ExitedWithCode(0), "");
}

TEST_F(WriterTest, AReaderNeverJoinsATornLineToItsReplacement) {
  Recording run(state);
  run.Add(Answered{"one"});
  const Path journal = run.live.run.journal();
  Put(journal, Get(journal) + "half a li");
  Reader reader = Must(Reader::Open(journal));
  EXPECT_TRUE(Must(reader.NextRecord()));
  EXPECT_FALSE(Must(reader.NextRecord()));
  EXPECT_EQ(reader.unfinished(), 9U);
  Must(Writer::Resume(run.live.run));
  EXPECT_EQ(Must(reader.NextRecord())->at("bytes"), 9);
}

}  // namespace
}  // namespace cordon::journal::sample
