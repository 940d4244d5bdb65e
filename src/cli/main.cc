#include "cordon/cli/main.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>

#include "cordon/base/log.h"
#include "cordon/supervisor/finish.h"
#include "output.h"
#include "verb.h"
// Generated from the names of the files in verbs/.
#include "verb_list.h"

namespace cordon::cli {
namespace {

constexpr int kUsageStatus = 2;

std::string Usage() {
  constexpr std::string_view kHeadings[] = {"Run a worker", "Check", "Read the record",
                                            "Steer live runs", "Housekeeping"};
  std::string text =
      "Cordon runs a coding agent with nobody watching.\n\nUsage: cordon COMMAND [--help] ...\n";
  for (std::size_t group = 0; group < std::size(kHeadings); ++group) {
    text += fmt::format("\n{}:\n", kHeadings[group]);
    for (const Verb* verb : kVerbs) {
      if (verb->group != static_cast<Group>(group)) continue;
      text += fmt::format("  {:<10}{}\n", verb->name, verb->summary);
    }
  }
  return text;
}

// One run's trouble must not stand in the way of every later command.
void CloseAbandonedRuns(const Environment& environment) {
  const auto state = journal::StateDirectory::Locate(environment);
  if (!state) return;
  const Status closed = supervisor::FinishAbandonedRuns(*state, environment);
  if (!closed) log::Warning("{}", closed.error().message);
}

Result<int> RunVerb(const Verb& verb, std::span<char* const> words) {
  try {
    Arguments arguments(verb.name, verb.summary, words);
    const Environment environment = CurrentEnvironment();
    // A hook call cannot wait for the landing of some other run.
    if (verb.name != "guard") CloseAbandonedRuns(environment);
    const int status = CORDON_TRY(verb.run(arguments, environment));
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      return FailErrno("cannot write to standard output");
    }
    return status;
  } catch (const std::exception& error) {
    // An abort would exit 134, which a harness takes from `guard` as leave to go ahead.
    return Fail("{}", error.what());
  }
}

}  // namespace

int Main(std::span<char* const> arguments) {
  if (arguments.empty()) {
    std::fputs(Usage().c_str(), stderr);
    return kUsageStatus;
  }
  const std::string_view name = arguments.front();
  if (name == "help" && arguments.size() > 1) {
    std::string option = "--help";
    return Main(std::array{arguments[1], option.data()});
  }
  if (name == "--help" || name == "-h" || name == "help") {
    Print(Usage());
    return 0;
  }
  if (name == "--version") {
    PrintLine("cordon " CORDON_VERSION);
    return 0;
  }
  const auto* const verb = std::ranges::find(kVerbs, name, &Verb::name);
  if (verb == kVerbs.end()) {
    log::Error("there is no command \"{}\"; see `cordon --help`", name);
    return kUsageStatus;
  }
  const Result<int> status = RunVerb(**verb, arguments.subspan(1));
  if (!status) log::Error("{}", status.error().message);
  return status.value_or((*verb)->failure_status);
}

}  // namespace cordon::cli
