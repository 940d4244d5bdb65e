#include "cordon/journal/show.h"

#include <set>

#include "cordon/journal/explain.h"
#include "cordon/journal/query.h"
#include "cordon/journal/report.h"
#include "journal/fixture.h"

namespace cordon::journal::sample {
namespace {

using ShowTest = JournalTest;

TEST_F(ShowTest, TheSummaryHasTheCauseAndEveryRemedy) {
  const std::string summary = Summary(Must(DigestRun(FullRun(state).journal())), Color::kOff);
  for (const char* expected :
       {"stopped", "time limit, after 2 denials", "npm publish", "ci.toml:12",
        R"(allow = ["pkgs.example.com"])", R"(unprotect = [".envrc"])", "git stash apply",
        "$2.75; $2.00 of it was reserved", "aaaaaaaaaa..bbbbbbbbbb", "src/parser.js", "landlock"}) {
    EXPECT_THAT(summary, HasSubstr(expected));
  }
}

TEST_F(ShowTest, TheResultIsTheSealWithTheAnswerAndTheWork) {
  const auto run = FullRun(state);
  Json expected = RecordsOf(run).back();
  expected["answer"] = "The parser is fixed.";
  expected["branch"] = "work";
  expected["changed_files"] = {"src/parser.js", "test/parser.js"};
  const Json landed = Must(DigestRun(run.journal())).landed;
  for (const char* list : {"kept", "set_aside", "originals"}) {
    expected[list] = Json::array({landed[list].at(0)});
  }
  EXPECT_EQ(ResultJson(Must(DigestRun(run.journal()))), expected);
}

TEST_F(ShowTest, EachCauseHasItsOwnWords) {
  std::set<std::string> sentences;
  for (const std::string_view code : NamesOf(CauseCode())) {
    const Ending ending{.cause = {.code = *FromName<CauseCode>(code)}};
    const std::string summary = Summary({.ended = ToJson(ending)}, Color::kOff);
    sentences.insert(summary.substr(0, summary.find('\n')));
  }
  EXPECT_EQ(sentences.size(), NamesOf(CauseCode()).size());
}

TEST_F(ShowTest, SpendSaysWhenItIsNotionalOrIncomplete) {
  Recording run(state);
  run.Add(ModelTurn(run.Add(ModelRequest(1)), 0.5, {{"notional", true}}));
  run.Add(ModelTurn(run.Add(ModelRequest(0)), 0, {{"priced", false}}));
  run.Add(ModelTurn(run.Add(ModelRequest(3)), 0, {{"end", "cut"}, {"unmeasured_usd", 3}}));
  EXPECT_THAT(Summary(Must(DigestRun(run.Seal().journal())), Color::kOff),
              HasSubstr("$3.50; notional, on a subscription; $3.00 of it was reserved and never "
                        "measured; a model with no price is not counted"));
}

TEST_F(ShowTest, ALiveRecordIsShownAsTheLogShowsIt) {
  EXPECT_THAT(RecordLine(Stamped(ToRecord(Denied(Shell("npm publish"))), 7), Color::kOff),
              testing::MatchesRegex(" +7 [0-9:]{8} deny +Bash: npm publish +.no-publish: Rel.*"));
}

TEST_F(ShowTest, ExplainsACallWithTheTurnThatProposedIt) {
  const Path journal = FullRun(state).journal();
  const Explanation denial = Must(ExplainRecord(journal, kPublishCall));
  EXPECT_EQ(denial.turn["seq"], kPublishCall + 1);
  EXPECT_FALSE(denial.turn_inferred);
  EXPECT_EQ(denial.request, Json::parse(R"({"model": "sonnet", "messages":
      [{"content": "Fix the parser."}, {"content": "41 tests passed."}]})"));

  const Explanation call = Must(ExplainRecord(journal, kTestCall));
  EXPECT_EQ(call.result["output"], "41 tests passed.");
  EXPECT_EQ(call.request["messages"].size(), 1U);
  EXPECT_TRUE(Must(ExplainRecord(journal, kAsk)).turn_inferred);
  EXPECT_EQ(Must(ExplainRecord(journal, kConnection)).repeats, 4U);
}

TEST_F(ShowTest, RefusesARequestWhosePartsLoop) {
  Recording run(state);
  const Json request =
      Json::parse(R"({"first_part": 0, "parts": ["1", [1, 0]], "fields": {"messages": 1}})");
  const Seq turn = run.Add(ModelTurn(run.Add(ModelRequest(1)), 0, {{"request", request}}));
  EXPECT_THAT(ErrorOf(ExplainRecord(run.Seal().journal(), turn)), HasSubstr("broken list"));
}

TEST_F(ShowTest, AFloodOfCallsCannotPushADenialOffTheReport) {
  Recording run(state);
  const Record call = ToRecord(Allowed({.tool = "Read"}));
  for (int i = 0; i < 2010; ++i) run.Add(call);
  run.Add(Denied(Shell("npm publish")));
  const auto sealed = run.Seal();
  const std::string page =
      Must(RenderReport(sealed.journal(), Check(sealed), ReportFormat::kMarkdown));
  EXPECT_THAT(page, HasSubstr("| 2011 | **deny** |"));
  EXPECT_THAT(page, HasSubstr("| 2012 | end |"));
  EXPECT_THAT(page, HasSubstr("10 records are left out"));
}

// A journal from elsewhere can hold any value in any member.
TEST_F(ShowTest, ReadersSurviveMembersOfTheWrongType) {
  const auto run = FullRun(state);
  const std::vector<Json> records = RecordsOf(run);
  for (const Json& wrong : Json::parse(R"([null, -1, 1e300, "x", [[], 1, {}], {"a": []}])")) {
    Recording odd(state);
    for (Json record : records) {
      const std::string type = record["type"];
      for (Json& value : record) value = wrong;
      odd.Add(Record{type, record});
    }
    const Path journal = odd.live.run.journal();
    EXPECT_TRUE(ExplainRun(journal, Color::kOn));
    EXPECT_TRUE(RenderReport(journal, {}, ReportFormat::kHtml));
    EXPECT_THAT(ListingLine(ListRun(odd.live.run)), HasSubstr(odd.live.run.id));
    for (Seq seq = 1; seq <= records.size(); ++seq) {
      const auto explanation = ExplainRecord(journal, seq);
      EXPECT_FALSE((explanation ? ToText(*explanation, Color::kOn) : ErrorOf(explanation)).empty());
    }
  }
}

}  // namespace
}  // namespace cordon::journal::sample
