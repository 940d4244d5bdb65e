#include "cordon/deploy/doctor.h"

#include <cstdio>

#include "cordon/base/text.h"
#include "output.h"
#include "verb.h"

namespace cordon::cli {
namespace {

void PrintFindings(std::string_view topic, std::string_view heading,
                   const std::vector<deploy::Finding>& findings, bool json) {
  if (!json) PrintLine(heading);
  for (const auto& [name, health, detail] : findings) {
    if (json) {
      PrintJsonLine(
          {{"topic", topic}, {"name", name}, {"state", Name(health)}, {"detail", detail}});
    } else {
      PrintLine(fmt::format("  {:<8}{:<24}{}", Name(health), name, Printable(detail)));
    }
  }
  if (!json) PrintLine("");
  // On a slow host the next part can take a while, and a pipe would show nothing until the end.
  std::fflush(stdout);
}

// Whether it works.
Result<bool> ReportBackend(profile::Backend backend, const Environment& environment, bool json) {
  const auto findings = CORDON_TRY(deploy::ExamineBackend(backend, environment));
  const bool works = deploy::Healthy(findings);
  PrintFindings(Name(backend),
                fmt::format("The {} back end ({}) {}", Name(backend),
                            backend == profile::Backend::kLandlock ? "-p container" : "the default",
                            works ? "works" : "does not work here"),
                findings, json);
  return works;
}

Result<int> RunDoctor(Arguments& arguments, const Environment& environment) {
  std::string only;
  bool json = false;
  arguments.Choice("--backend", NamesOf(profile::Backend{}), only, "Try only this back end");
  arguments.Flag("--json", json, "One JSON object a finding");
  CORDON_TRY(arguments.Parse());

  const std::vector<deploy::Finding> host = deploy::ExamineHost(environment);
  PrintFindings("host", "This host", host, json);
  PrintFindings("harness", "Harnesses", CORDON_TRY(deploy::ExamineHarnesses(environment)), json);
  std::vector<profile::Backend> working;
  for (const auto backend : {profile::Backend::kNamespaces, profile::Backend::kLandlock}) {
    if (!deploy::Healthy(host) || (!only.empty() && only != Name(backend))) continue;
    if (CORDON_TRY(ReportBackend(backend, environment, json))) working.push_back(backend);
  }
  if (json) return working.empty() ? 1 : 0;
  if (working.empty()) {
    PrintLine("Workers cannot run here until what has failed is put right.");
    return 1;
  }
  PrintLine(working.front() == profile::Backend::kLandlock
                ? "Workers can run here with `-p container`."
                : "Workers can run here.");
  return 0;
}

}  // namespace

extern const Verb kDoctorVerb{"doctor", Group::kHousekeeping,
                              "Try what this host can do, and say how to fix the rest", RunDoctor};

}  // namespace cordon::cli
