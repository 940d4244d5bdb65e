#include "cordon/journal/report.h"

#include "output.h"
#include "reading.h"
#include "verb.h"

namespace cordon::cli {
namespace {

Result<int> RunReport(Arguments& arguments, const Environment& environment) {
  std::string name = "last";
  std::string format;
  std::string output;
  arguments.Positional("RUN", name, kRunHelp, Need::kOptional);
  arguments.Choice("--format", NamesOf(journal::ReportFormat()), format,
                   "The default is html, or markdown for a FILE that ends in .md");
  arguments.Option("-o,--output", "FILE", output, "Write here instead of to standard output");
  CORDON_TRY(arguments.Parse());
  if (format.empty()) format = output.ends_with(".md") ? "markdown" : "html";
  const FoundRun found = CORDON_TRY(LookUpRun(name, environment));
  std::error_code absent;
  if (std::filesystem::equivalent(output, found.run.journal(), absent)) {
    return Fail("{} is the journal itself; name another file", output);
  }

  const journal::Verification checked = CORDON_TRY(VerifyAndWarn(found));
  const std::string page = CORDON_TRY(journal::RenderReport(
      found.run.journal(), checked, FromName<journal::ReportFormat>(format).value()));
  if (output.empty()) {
    Print(page);
  } else {
    CORDON_TRY(WriteFile(output, page, 0666));
  }
  return 0;
}

}  // namespace

extern const Verb kReportVerb{"report", Group::kRead, "Write one page about a run", RunReport};

}  // namespace cordon::cli
