#include "cordon/profile/profile.h"

#include <algorithm>

#include "cordon/base/text.h"
#include "cordon/policy/examples.h"
#include "cordon/profile/format.h"
#include "cordon/profile/shipped.h"
#include "output.h"
#include "verb.h"

namespace cordon::cli {
namespace {

Result<int> ListProfiles(bool json) {
  for (const profile::Listing& listing : CORDON_TRY(profile::ListShipped())) {
    if (json) {
      PrintJsonLine({{"name", listing.name},
                     {"kind", Name(listing.role)},
                     {"description", listing.description}});
    } else {
      PrintLine(
          fmt::format("{:<20}{:<9}{}", listing.name, Name(listing.role), listing.description));
    }
  }
  return 0;
}

void ShowProfile(const profile::Profile& loaded, bool json) {
  if (json) {
    PrintJsonLine(loaded.resolved);
    return;
  }
  for (const profile::Source& source : loaded.sources) PrintLine("# " + Printable(source.path));
  Print(Printable(profile::FormatToml(loaded.resolved), Newlines::kKeep));
}

int ReportTrials(const std::vector<policy::Trial>& trials, bool json) {
  for (const policy::Trial& trial : trials) {
    if (json) {
      PrintJsonLine({{"rule", trial.rule},
                     {"source", trial.source},
                     {"example", trial.example},
                     {"must_match", trial.must_match},
                     {"passed", trial.passed()}});
    } else if (!trial.passed()) {
      PrintLine(Printable(fmt::format("{}: the rule {} {} {}", trial.source, trial.rule,
                                      trial.matched ? "wrongly matches" : "fails to match",
                                      trial.example)));
    }
  }
  const auto passed = std::ranges::count_if(trials, &policy::Trial::passed);
  if (!json) PrintLine(fmt::format("{} of {} examples passed", passed, trials.size()));
  return passed == std::ssize(trials) ? 0 : 1;
}

Result<int> RunProfile(Arguments& arguments, const Environment& environment) {
  std::string action;
  std::string named;
  profile::Selection selection;
  bool json = false;
  arguments.Choice("ACTION", Names("list", "show", "test"), action,
                   "List the shipped profiles, show one as resolved, or try its rules' examples",
                   Need::kRequired);
  arguments.Positional("PROFILE", named, "A shipped name or a path (default: exec)",
                       Need::kOptional);
  arguments.Option("-p,--profile", "PROFILE", selection.names, "The same; may be repeated");
  arguments.Flag("--json", json, "One JSON object a line");
  CORDON_TRY(arguments.Parse());

  if (!named.empty()) selection.names.insert(selection.names.begin(), named);
  if (action == "list") {
    if (!selection.names.empty()) return Fail("`list` takes no profile; try `cordon profile show`");
    return ListProfiles(json);
  }
  if (selection.names.empty()) selection.names = {"exec"};
  const profile::Profile loaded = CORDON_TRY(profile::Load(selection, environment));
  // For `show` too, so that a profile that shows is one whose patterns compile.
  const std::vector<policy::Trial> trials = CORDON_TRY(policy::TryExamples(loaded));
  if (action == "test") return ReportTrials(trials, json);
  ShowProfile(loaded, json);
  return 0;
}

}  // namespace

extern const Verb kProfileVerb{"profile", Group::kHousekeeping, "List, show or test profiles",
                               RunProfile};

}  // namespace cordon::cli
