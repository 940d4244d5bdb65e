#include "cordon/base/log.h"
#include "cordon/base/text.h"
#include "cordon/supervisor/steering.h"
#include "output.h"
#include "verb.h"

namespace cordon::cli {
namespace {

// The whole input, never an abbreviation: it is what a person is about to approve.
void PrintAsk(const Json& ask) {
  const auto field = [&](std::string_view key) { return Printable(StringMember(ask, key)); };
  PrintLine(fmt::format("{}  {}  in run {}, until {}", field("id"), field("tool"), field("run"),
                        field("deadline")));
  PrintLine(fmt::format("  input: {}", Printable(Dump(Member(ask, "input")))));
  PrintLine(fmt::format("  asked by {}: {}", field("rule"), field("reason")));
}

Result<int> ListAsks(Arguments& arguments, const Environment& environment) {
  bool json = false;
  arguments.Flag("--json", json, "One object a line");
  CORDON_TRY(arguments.Parse());

  const auto asks =
      supervisor::WaitingAsks(CORDON_TRY(journal::StateDirectory::Locate(environment)));
  for (const Json& ask : asks) (json ? PrintJsonLine : PrintAsk)(ask);
  if (asks.empty() && !json) log::Info("no call is waiting");
  return 0;
}

}  // namespace

extern const Verb kAsksVerb{"asks", Group::kSteer, "List the calls that wait for a person",
                            ListAsks};

}  // namespace cordon::cli
