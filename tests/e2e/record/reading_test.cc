#include "fixture.h"

namespace cordon::journal::sample {
namespace {

using Reading = RecordTest;

TEST_F(Reading, RunsListsAndFilters) {
  EXPECT_EQ(Out({"runs", "--json"}), "");
  const auto stopped = FullRun(records);
  const auto session = GuardSession(records, 1);
  Recording live(records);
  live.Add(Start("run", "Still going"));

  EXPECT_THAT(Column({"runs"}, "outcome"), ElementsAre("stopped", "open", "running"));
  EXPECT_THAT(Out({"runs"}), HasSubstr("time_limit"));
  EXPECT_THAT(Column({"runs", "--outcome", "open"}, "id"), ElementsAre(session.id));
  EXPECT_THAT(Column({"runs", "--verdict", "deny", "--kind", "network"}, "id"),
              ElementsAre(stopped.id));
  EXPECT_EQ(Column({"runs", "--since", "1h"}, "id").size(), 3U);
  EXPECT_THAT(Column({"runs", "--until", "2020-01-01"}, "id"), ElementsAre());
  const std::string second = Column({"runs"}, "started").at(1);
  EXPECT_EQ(Column({"runs", "--since", second}, "id").size(), 2U);
}

TEST_F(Reading, LogPrintsAndFilters) {
  const auto run = FullRun(records);
  EXPECT_EQ(Column({"log", run.id}, "seq").size(), LinesOf(run.journal()).size());
  EXPECT_THAT(Column({"log", "last", "--verdict", "deny"}, "seq"),
              ElementsAre(kPublishCall, kConnection));
  EXPECT_THAT(Column({"log", "--verdict", "deny", "--kind", "network"}, "seq"),
              ElementsAre(kConnection));
  EXPECT_THAT(Column({"log", "--outcome", "stopped"}, "type"), ElementsAre("run_ended"));
  EXPECT_THAT(Column({"log", "--until", "1h"}, "seq"), ElementsAre());
  EXPECT_THAT(Out({"log"}), HasSubstr("npm test > log.txt  [auto-accepted: bypass_flag]"));
}

TEST_F(Reading, LogFollowsARunToItsEnd) {
  std::optional<Recording> run(records);
  run->Add(Start("run", "first"));
  test::Background follower(CordonCommand({"log", "-f", "last"}));
  ASSERT_TRUE(follower.AwaitOutput("first"));
  run->Add(Answered{"second"});
  ASSERT_TRUE(follower.AwaitOutput("second"));
  run->Seal();
  run.reset();
  const Finished finished = follower.Wait();
  EXPECT_EQ(finished.exit_code, 0);
  EXPECT_THAT(finished.out, HasSubstr("completed"));
}

TEST_F(Reading, DamageLosesNoOtherRecordAndIsNeverSilent) {
  const auto run = FullRun(UseThrowawayState());
  std::vector<std::string> lines = LinesOf(run.journal());
  lines[2] = "junk";
  lines.back().resize(40);
  Put(run.journal(), Join(lines, "\n"));

  EXPECT_EQ(Column({"log"}, "seq").size(), lines.size() - 2);
  EXPECT_THAT(Cordon({"log"}).err, testing::AllOf(HasSubstr(":3: "), HasSubstr("torn")));
  EXPECT_THAT(Column({"runs"}, "outcome"), ElementsAre("damaged"));
  EXPECT_THAT(Cordon({"explain", "last"}).err, HasSubstr("fails verification"));
  EXPECT_THAT(Out({"report", "last"}), HasSubstr("failed verification"));
  const Finished verified = Cordon({"verify", "last"});
  EXPECT_EQ(verified.exit_code, 1);
  EXPECT_THAT(verified.out, HasSubstr("Record 3 "));
}

TEST_F(Reading, ExplainSaysWhy) {
  FullRun(records);
  const auto explain = [&](Seq seq) { return Out({"explain", "last", std::to_string(seq)}); };
  EXPECT_THAT(Out({"explain", "last"}),
              testing::AllOf(HasSubstr("at its time limit"), HasSubstr("30m was reached"),
                             HasSubstr("uid 1000, pid 4211, at a terminal")));
  EXPECT_THAT(explain(kPublishCall),
              testing::AllOf(HasSubstr("rule no-publish (ci.toml:12) said deny"),
                             HasSubstr("engine opa said allow"), HasSubstr(R"({"attempts":0})"),
                             HasSubstr("Publishing.")));
  EXPECT_THAT(explain(kTestCall),
              testing::AllOf(HasSubstr("bypass flag"), HasSubstr("writes /home/dev/app/log.txt"),
                             HasSubstr("41 tests passed.")));
  EXPECT_THAT(explain(kAsk), HasSubstr("approved by uid 1000, pid 77, scripted"));
}

TEST_F(Reading, AWorkersTextCannotSteerTheTerminal) {
  const auto run = FullRun(records, kHostile);
  const std::size_t count = LinesOf(run.journal()).size();
  std::vector<Words> commands = {{"runs"},          {"runs", "--json"}, {"log"},
                                 {"log", "--json"}, {"explain"},        {"explain", "--json"}};
  for (Seq seq = 1; seq <= count; ++seq) {
    commands.push_back({"explain", "last", std::to_string(seq)});
  }
  for (const Words& command : commands) {
    const std::string out = Out(command);
    EXPECT_EQ(Printable(out, Newlines::kKeep), out) << Join(command, " ");
    EXPECT_THAT(out, Not(HasSubstr("\n# heading"))) << Join(command, " ");
  }
  EXPECT_EQ(Split(Out({"log"}), '\n').size(), count + 1);
}

TEST_F(Reading, VerifiesOnAnotherMachineWithTheExportedKeyAlone) {
  std::filesystem::copy_file(FullRun(records).journal(), cwd / "copy.jsonl");
  Put(cwd / "key.pem", Out({"key"}));
  EXPECT_THAT(Out({"verify", "last"}), HasSubstr("intact"));
  UseThrowawayState();
  EXPECT_THAT(Column({"verify", "copy.jsonl", "--key", "key.pem"}, "integrity"),
              ElementsAre("sealed"));
  const Finished keyless = Cordon({"verify", "copy.jsonl"});
  EXPECT_EQ(keyless.exit_code, 1);
  EXPECT_THAT(keyless.out, HasSubstr("--key"));
}

// The recipe in docs/record.md.
TEST_F(Reading, OpenSslAcceptsTheSignature) {
  std::filesystem::copy_file(FullRun(records, kHostile).journal(), cwd / "journal.jsonl");
  Put(cwd / "key.pem", Out({"key"}));
  EXPECT_THAT(Sh(R"sh(seal=$(tail -n 1 journal.jsonl)
      printf %s "${seal%,\"signature\":*}" >signed
      printf %.128s "${seal##*\"value\":\"}" | tr a-f A-F | basenc -d --base16 >signature
      openssl pkeyutl -verify -pubin -inkey key.pem -rawin -in signed -sigfile signature)sh"),
              HasSubstr("Verified Successfully"));
}

TEST_F(Reading, VerifyTellsARunInProgressFromAVerifiedOne) {
  GuardSession(records, 2);
  EXPECT_EQ(Cordon({"verify", "last"}).exit_code, 0);
  Recording live(records);
  live.Add(Start("run", ""));
  EXPECT_EQ(Cordon({"verify", "last"}).exit_code, 3);
}

TEST_F(Reading, BadInputGetsOneClearError) {
  const auto run = FullRun(records);
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"log", "nope"}, "no run \"nope\""},
      {{"log", "--since", "soon"}, "an age such as"},
      {{"runs", "--outcome", "won"}, "completed"},
      {{"explain", "last", "99"}, "no record 99"},
      {{"explain", "last", "two"}, "not a record's number"},
      {{"verify", "./absent.jsonl"}, "cannot open"},
      {{"verify", "last", "--key", "README.md"}, "not an Ed25519 public key"},
      {{"report", "last", "-o", run.journal()}, "the journal itself"},
      {{"prune"}, "--older-than"}};
  for (const auto& [command, message] : cases) {
    const Finished finished = Cordon(command);
    EXPECT_EQ(finished.exit_code, 2) << finished;
    EXPECT_EQ(finished.out, "");
    EXPECT_THAT(finished.err, HasSubstr(message));
  }
}

TEST_F(Reading, TheSchemaAcceptsRealRecordsAndNoOthers) {
  const std::string validate =
      ShellQuote((test::SourceDirectory() / "scripts/validate-journals.sh").native()) + " .";
  EXPECT_EQ(Outside(validate).exit_code, 1);
  std::vector<std::string> lines = LinesOf(FullRun(records, kHostile).journal());
  PutLines(cwd / "a.jsonl", lines);
  EXPECT_EQ(Sh(validate), "19 records are valid");

  std::string& denial = lines[kPublishCall - 1];
  denial.replace(denial.find("deny"), 4, "ask");
  PutLines(cwd / "a.jsonl", lines);
  const Finished invalid = Outside(validate);
  EXPECT_EQ(invalid.exit_code, 1);
  EXPECT_THAT(invalid.err, HasSubstr("a.jsonl:0000009: $.verdict"));
}

}  // namespace
}  // namespace cordon::journal::sample
