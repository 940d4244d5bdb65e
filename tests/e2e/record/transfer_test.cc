#include "cordon/journal/transfer.h"

#include "cordon/base/sha256.h"
#include "cordon/journal/verify.h"
#include "fixture.h"

namespace cordon::journal::sample {
namespace {

class Transfer : public RecordTest {
 public:
  Transfer() { Put(key, Out({"key"})); }

  void GoToAnotherMachine() { there = UseThrowawayState().path(); }
  Finished ImportText(std::string_view text) const {
    return Cordon({"import", "-", "--key", key}, text);
  }

  journal::Run run = FullRun(records);
  Path key = scratch / "key.pem";
  Path there;
};

TEST_F(Transfer, AnAbridgedJournalHasDecisionsAndDigestsAndVerifies) {
  const Path copy = scratch / "out" / run.id / "journal.jsonl";
  Out({"export", "-o", scratch / "out"});
  for (const char* said : {"41 tests passed", "Publishing.", "The parser is fixed"}) {
    EXPECT_THAT(Get(run.journal()), HasSubstr(said));
    EXPECT_THAT(Get(copy), Not(HasSubstr(said)));
  }
  const std::vector<std::string> whole = LinesOf(run.journal());
  std::vector<std::string> abridged = LinesOf(copy);
  ASSERT_EQ(abridged.size(), whole.size());
  EXPECT_EQ(Json::parse(abridged[kTestCall])["withheld"]["sha256"], Sha256Hex(whole[kTestCall]));
  EXPECT_EQ(Json::parse(abridged.back())["abridges"], Sha256Hex(whole.back()));
  EXPECT_THAT(abridged[kPublishCall - 1], HasSubstr("npm publish"));
  Sh(fmt::format("{}/scripts/validate-journals.sh {}", test::SourceDirectory(),
                 copy.parent_path()));

  GoToAnotherMachine();
  const Words verify = {"verify", copy, "--key", scratch / "out/key.pem"};
  EXPECT_THAT(Out(verify), HasSubstr("abridged"));
  abridged[1].replace(abridged[1].find("30m"), 3, "99m");
  PutLines(copy, abridged);
  EXPECT_EQ(Cordon(verify).exit_code, 1);
}

TEST_F(Transfer, AnAbridgedJournalHasNoScreenAndNoRecordOfAnUnknownType) {
  Recording other(UseThrowawayState());
  other.Add(Record{"decision", {{"keystroke", {{"key", "y"}, {"screen", "private"}}}}});
  other.Add(Record{"novelty", {{"words", "private"}}});
  other.Seal({Outcome::kStopped, 123, {CauseCode::kPolicyStop, "terminal", {}, "private"}});
  const std::string abridged = Out({"export"});
  EXPECT_THAT(abridged, HasSubstr(R"("key":"y")"));
  EXPECT_THAT(abridged, Not(HasSubstr("private")));
}

TEST_F(Transfer, AnAbridgedJournalHasNoWordsOfAFailure) {
  Recording other(UseThrowawayState());
  const Ending failed{Outcome::kFailed, 1, {CauseCode::kWorkerFailed, "", {}, "private"}};
  other.Add(Record{"model_turn", {{"status", 400}, {"error", "private"}}});
  other.Add(Record{"child_ended", ToJson(failed)});
  other.Seal(failed);
  const std::string abridged = Out({"export"});
  EXPECT_THAT(abridged, HasSubstr("worker_failed"));
  EXPECT_THAT(abridged, Not(HasSubstr("private")));
}

TEST_F(Transfer, AnExportReplacesNoOtherKey) {
  for (const std::string& other : {std::string("short"), std::string(2000, 'k')}) {
    Put(scratch / "out/key.pem", other);
    EXPECT_EQ(Cordon({"export", "-o", scratch / "out"}).exit_code, 1);
    EXPECT_EQ(Get(scratch / "out/key.pem"), other);
  }
}

TEST_F(Transfer, NoRuleIsReplayedOnOutputThatWasWithheld) {
  Put(scratch / "copy.jsonl", Out({"export"}));
  const std::string profile = SaveProfile("[[rule]]\non = 'result'\noutput = '*x*'\nset.x = 1");
  EXPECT_THAT(Cordon({"replay", scratch / "copy.jsonl", "-p", profile}).err, HasSubstr("withheld"));
}

TEST_F(Transfer, AWholeExportIsTheJournal) {
  EXPECT_EQ(Out({"export", "--whole"}), Get(run.journal()));
}

TEST_F(Transfer, NothingDamagedOrUnsealedIsSignedAfresh) {
  const StateDirectory other = UseThrowawayState();
  const journal::Run edited = FullRun(other);
  std::vector<std::string> lines = LinesOf(edited.journal());
  lines[1].replace(lines[1].find("30m"), 3, "99m");
  PutLines(edited.journal(), lines);
  for (const journal::Run& refused : {edited, GuardSession(other, 1)}) {
    const Finished finished = Cordon({"export", refused.id});
    EXPECT_EQ(finished.exit_code, 1);
    EXPECT_EQ(finished.out, "");
  }
}

TEST_F(Transfer, ImportedRunsCanBeReadButAreNotTakenForOwn) {
  const journal::Run second = FullRun(records);
  Out({"export", "--all", "-o", scratch / "out"});
  const std::string whole = Out({"export", "--all", "--whole"});
  GoToAnotherMachine();
  EXPECT_EQ(Out({"import", scratch / "out", "--key", key}), run.id + '\n' + second.id + '\n');
  EXPECT_THAT(Out({"verify", "last"}), HasSubstr("imported"));
  EXPECT_THAT(Out({"explain", "last", std::to_string(kTestCall)}), HasSubstr("[withheld]"));
  EXPECT_THAT(Out({"report"}), HasSubstr("npm publish"));
  const StateDirectory local = StateAt(there);
  EXPECT_EQ(Must(VerifyOwn(local.At(run.id), local)).integrity, Integrity::kFailed);
  EXPECT_EQ(Cordon({"export"}).exit_code, 1);

  EXPECT_EQ(ImportText(whole).exit_code, 0);
  Out({"import", scratch / "out", "--key", key});
  EXPECT_EQ(Get(local.At(run.id).journal()), Get(run.journal()));
}

TEST_F(Transfer, ABadStreamAddsNothing) {
  const std::string good = Out({"export", "--whole"});
  const StateDirectory stranger = StateAt(scratch / "stranger");
  const auto renamed = [&](const std::string& id) {
    return std::string(good).replace(good.find(run.id), run.id.size(), id);
  };
  const std::pair<std::string, const char*> cases[] = {
      {"", "empty"},
      {good + "hello\n", "not a journal's record"},
      {good.substr(0, good.size() - 10), "cut short"},
      {good + good, "twice"},
      {good + Get(FullRun(stranger).journal()), "not the trusted key"},
      {renamed("../../elsewhere"), "no run's id"},
      {renamed("20991231-000000-00000000"), "yet to come"}};
  GoToAnotherMachine();
  for (const auto& [text, complaint] : cases) {
    const Finished finished = ImportText(text);
    EXPECT_EQ(finished.exit_code, 2);
    EXPECT_THAT(finished.err, HasSubstr(complaint));
    EXPECT_TRUE(std::filesystem::is_empty(there)) << complaint;
  }
}

TEST_F(Transfer, AnImportReplacesNoOtherRun) {
  const StateDirectory stranger = StateAt(scratch / "stranger");
  Writer forger = Must(Writer::Create(stranger.At(run.id)));
  Must(forger.Append(Start("run", "Something else.")));
  Must(forger.Seal(Completed(), stranger));
  const Fd forged = Must(Open(stranger.At(run.id).journal(), O_RDONLY));
  const std::string before = Get(run.journal());
  EXPECT_THAT(test::ErrorOf(Import(records, forged.get(), TrustNamedKey())),
              HasSubstr("there is another run"));
  EXPECT_EQ(ImportText(Out({"export"})).exit_code, 0);
  EXPECT_EQ(Get(run.journal()), before);
  EXPECT_FALSE(IsImported(run));

  ::lseek(forged.get(), 0, SEEK_SET);
  EXPECT_EQ(Must(Import(StateAt(scratch / "empty"), forged.get(), TrustNamedKey())).size(), 1);
}

}  // namespace
}  // namespace cordon::journal::sample
