#include "cordon/worktree/check.h"

#include "cordon/base/log.h"
#include "output.h"
#include "verb.h"

namespace cordon::cli {
namespace {

// The runner reads commands from standard error too, which leaves the output to its format.
Status TellGitHub(const worktree::check::Outcome& outcome, const Environment& environment) {
  PrintDiagnostic(worktree::check::FormatAnnotations(outcome));
  const Path summary = Lookup(environment, "GITHUB_STEP_SUMMARY");
  if (summary.empty()) return {};
  const Fd file = CORDON_TRY(Open(summary, O_WRONLY | O_APPEND | O_CREAT, 0666));
  return WriteAll(file.get(), worktree::check::FormatSummary(outcome));
}

Result<int> RunCheck(Arguments& arguments, const Environment& environment) {
  namespace check = worktree::check;
  check::Request request;
  std::string directory = ".";
  std::string format = "text";
  bool json = false;
  arguments.Option("--base", "REV", request.base, "What the change will be merged into",
                   Need::kRequired);
  arguments.Option("-p,--profile", "PROFILE", request.profile.names,
                   "May be repeated (default: exec). Files in the worktree are read from REV");
  arguments.Option("-C", "DIR", directory, "Check the worktree that holds this directory");
  arguments.Flag("--committed", request.committed_only,
                 "Leave out the index and the working files");
  arguments.Choice("--format", Names("text", "json", "sarif"), format, "The default is text");
  arguments.Flag("--json", json, "The same as --format json");
  CORDON_TRY(arguments.Parse());
  request.directory = directory;
  if (request.profile.names.empty()) request.profile.names = {"exec"};

  const Result<check::Outcome> outcome = check::Check(request, environment);
  if (!outcome) return Fail("{}", check::Inert(outcome.error().message));
  const bool on_github = Lookup(environment, "GITHUB_ACTIONS") == "true";
  if (json || format == "json") {
    Print(check::FormatJson(*outcome));
  } else if (format == "sarif") {
    Print(check::FormatSarif(*outcome, CORDON_VERSION));
  } else {
    Print(check::FormatText(*outcome));
  }
  if (on_github) CORDON_TRY(TellGitHub(*outcome, environment));
  PrintDiagnostic(fmt::format("cordon: {}\n", check::Inert(check::Conclusion(*outcome))));
  return outcome->findings.empty() ? 0 : 1;
}

}  // namespace

extern const Verb kCheckVerb{"check", Group::kCheck,
                             "Check the changes since a commit against a profile", RunCheck};

}  // namespace cordon::cli
