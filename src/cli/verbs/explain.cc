#include "cordon/journal/explain.h"

#include <unistd.h>

#include "cordon/base/number.h"
#include "cordon/journal/tree.h"
#include "output.h"
#include "reading.h"
#include "verb.h"

namespace cordon::cli {
namespace {

Result<journal::Seq> ParseSeq(std::string_view text) {
  if (const auto seq = ParseNumber<journal::Seq>(text)) return *seq;
  return Fail("\"{}\" is not a record's number, as in the first column of `cordon log`", text);
}

Result<int> RunExplain(Arguments& arguments, const Environment& environment) {
  std::string name = "last";
  std::string number;
  bool json = false;
  arguments.Positional("RUN", name, kRunHelp, Need::kOptional);
  arguments.Positional("SEQ", number, "A record's number; without it, why the run ended",
                       Need::kOptional);
  arguments.Flag("--json", json, "The whole records, with the request that the model was sent");
  CORDON_TRY(arguments.Parse());
  const FoundRun found = CORDON_TRY(LookUpRun(name, environment));
  const Path file = found.run.journal();
  const journal::Color color = journal::ColorFor(STDOUT_FILENO, environment);

  CORDON_TRY(VerifyAndWarn(found));
  if (!number.empty()) {
    const journal::Seq seq = CORDON_TRY(ParseSeq(number));
    const journal::Explanation explanation = CORDON_TRY(journal::ExplainRecord(file, seq));
    json ? PrintJsonLine(ToJson(explanation)) : Print(ToText(explanation, color));
  } else if (json) {
    Json result = journal::ResultJson(CORDON_TRY(journal::DigestRun(file)));
    for (const auto& task : journal::Summarize(CORDON_TRY(journal::ReadTree(file)).children)) {
      result["tasks"].push_back(ToJson(task));
    }
    PrintJsonLine(result);
  } else {
    Print(CORDON_TRY(journal::ExplainRun(file, color)));
  }
  return 0;
}

}  // namespace

extern const Verb kExplainVerb{"explain", Group::kRead,
                               "Say why a run ended, or why a call got its verdict", RunExplain};

}  // namespace cordon::cli
