#include "reading.h"

#include <algorithm>

#include "cordon/base/log.h"
#include "cordon/base/units.h"
#include "cordon/journal/transfer.h"
#include "cordon/journal/tree.h"

namespace cordon::cli {
namespace {

Result<std::optional<Time>> ParseMoment(std::string_view option, const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (const std::optional<Time> time = ParseTime(text)) return time;
  if (const Result<Duration> ago = ParseDuration(text)) {
    return std::chrono::system_clock::now() - *ago;
  }
  return Fail(R"({} takes an age such as "2h", a date such as "2026-03-01" or an RFC 3339 time, )"
              R"(not "{}")",
              option, text);
}

}  // namespace

Result<FoundRun> LookUpRun(std::string_view name, const Environment& environment) {
  const journal::StateDirectory state = CORDON_TRY(journal::StateDirectory::Locate(environment));
  journal::Run run = CORDON_TRY(state.Find(name));
  return FoundRun{state, std::move(run)};
}

Result<journal::Verification> VerifyRun(const FoundRun& found,
                                        std::optional<journal::PublicKey> key) {
  const bool foreign = !key && journal::IsImported(found.run);
  if (!key) key = CORDON_TRY(journal::KeyOf(found.run, found.state));
  journal::Verification checked =
      CORDON_TRY(journal::VerifyTree(found.run.journal(), key, found.run.id));
  if (foreign) checked.message += " It was imported, and the key is the one that it came in under.";
  return checked;
}

Result<journal::Verification> VerifyAndWarn(const FoundRun& found) {
  journal::Verification checked = CORDON_TRY(VerifyRun(found));
  if (checked.integrity == journal::Integrity::kFailed) {
    log::Warning("this journal fails verification. {}", checked.message);
  }
  return checked;
}

FilterOptions::FilterOptions(Arguments& arguments) {
  std::vector<std::string_view> outcomes;
  std::ranges::copy(NamesOf(journal::Outcome()), std::back_inserter(outcomes));
  std::ranges::copy(NamesOf(journal::Unsealed()), std::back_inserter(outcomes));
  arguments.Choice("--verdict", Names("allow", "deny"), filter_.verdict,
                   "Decisions with this verdict");
  arguments.Choice("--kind", NamesOf(Kind()), filter_.kind, "Decisions of this kind");
  arguments.Choice("--outcome", outcomes, filter_.outcome, "Runs that came to this");
  arguments.Option("--since", "WHEN", since_, "From an age (2h), a date or an RFC 3339 time");
  arguments.Option("--until", "WHEN", until_, "Up to an age, a date or a time");
}

Result<journal::Filter> FilterOptions::Resolve() const {
  journal::Filter filter = filter_;
  filter.since = CORDON_TRY(ParseMoment("--since", since_));
  filter.until = CORDON_TRY(ParseMoment("--until", until_));
  return filter;
}

}  // namespace cordon::cli
