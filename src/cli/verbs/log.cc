#include "cordon/base/log.h"

#include <unistd.h>

#include <cstdio>

#include "cordon/journal/show.h"
#include "output.h"
#include "reading.h"
#include "verb.h"

namespace cordon::cli {
namespace {

Result<int> RunLog(Arguments& arguments, const Environment& environment) {
  std::string name = "last";
  bool follow = false;
  bool json = false;
  arguments.Positional("RUN", name, kRunHelp, Need::kOptional);
  arguments.Flag("-f,--follow", follow, "Keep printing records until the run ends");
  const FilterOptions options(arguments);
  arguments.Flag("--json", json, "Whole records, one a line");
  CORDON_TRY(arguments.Parse());
  const journal::Filter filter = CORDON_TRY(options.Resolve());
  const FoundRun found = CORDON_TRY(LookUpRun(name, environment));

  const journal::Color color = journal::ColorFor(STDOUT_FILENO, environment);
  journal::LogSink sink{.brief = !json};
  sink.record = [&](const Json& record) {
    json ? PrintJsonLine(record) : PrintLine(journal::RecordLine(record, color));
  };
  sink.damage = [&](const Error& error) {
    log::Warning("{}; see `cordon verify {}`", error.message, found.run.id);
  };
  if (follow) sink.caught_up = [] { return std::fflush(stdout) == 0; };
  CORDON_TRY(journal::StreamLog(found.run, filter, sink));
  return 0;
}

}  // namespace

extern const Verb kLogVerb{"log", Group::kRead, "Print or follow a run's records", RunLog};

}  // namespace cordon::cli
