#include "cordon/journal/replay.h"

#include <algorithm>
#include <optional>
#include <unordered_set>

#include "cordon/journal/reader.h"
#include "fields.h"

namespace cordon::journal {
namespace {

class JournalReplay {
 public:
  JournalReplay(const profile::Profile* trial, std::function<void(const ChangedVerdict&)> report)
      : trial_(trial), report_(std::move(report)) {}

  Status Take(const Json& record) {
    const std::string_view type = StringMember(record, "type");
    if (!replay_) return type == "run_started" ? Begin(record) : Fail("it is not run_started");
    if (type == "decision") return Decide(record);
    if (type == "tool_result") return Observe(record);
    return {};
  }

  bool begun() const { return replay_.has_value(); }
  std::uint64_t decisions() const { return decisions_; }

 private:
  Status Begin(const Json& record) {
    // The other tables decide nothing here, and may not make sense with their secrets blanked.
    Json tables = Json::object();
    for (const char* key : {"worktree", "filesystem", "limits", "ask", "policy", "rule"}) {
      if (const Json& table = Member(Member(record, "profile"), key); !table.is_null()) {
        tables[key] = table;
      }
    }
    const profile::Profile recorded = CORDON_TRY(profile::FromResolved(tables));
    policy::Scope scope = CORDON_TRY(policy::ScopeFromJson(Member(record, "scope")));
    reads_output_ = std::ranges::any_of((trial_ == nullptr ? recorded : *trial_).policy.rules,
                                        [](const auto& rule) { return !rule.output.empty(); });
    const Json& inherited = Member(Member(record, "resumed_from"), "state");
    replay_ = CORDON_TRY(policy::Replay::Begin(recorded, trial_ == nullptr ? recorded : *trial_,
                                               std::move(scope),
                                               inherited.is_object() ? inherited : Json::object()));
    return {};
  }

  Status Decide(const Json& record) {
    const Decided decided = CORDON_TRY(DecidedFromRecord(record));
    const policy::Replayed replayed =
        replay_->Decide({.event = &decided.event,
                         .original = decided.original ? &*decided.original : nullptr,
                         .decision = &decided.decision,
                         .allowed = decided.allowed,
                         .answered = decided.ask.has_value()});
    ++decisions_;
    if (decided.allowed && !replayed.allowed) prevented_.insert(CountOf(record, "seq"));
    if (replayed.changed) report_({&record, decided.decision.deciding, replayed.deciding});
    return {};
  }

  Status Observe(const Json& record) {
    if (reads_output_ && record.contains("withheld")) {
      return Fail("a rule reads its output, which was withheld; use `cordon export --whole`");
    }
    const Observed observed = CORDON_TRY(ObservedFromRecord(record));
    if (observed.decision_seq && prevented_.erase(*observed.decision_seq) > 0) return {};
    const policy::Replayed replayed = replay_->Observe(observed.result, observed.decision);
    if (replayed.changed) report_({&record, observed.decision.deciding, replayed.deciding});
    return {};
  }

  const profile::Profile* trial_;
  std::function<void(const ChangedVerdict&)> report_;
  std::optional<policy::Replay> replay_;
  // Calls that ran and now would not, so that their results would never have come.
  std::unordered_set<Seq> prevented_;
  std::uint64_t decisions_ = 0;
  bool reads_output_ = false;
};

}  // namespace

Result<std::uint64_t> ReplayJournal(const Path& path, const profile::Profile* trial,
                                    const std::function<void(const ChangedVerdict&)>& report) {
  JournalReplay replay(trial, report);
  constexpr auto kUnused =
      Names("time", "run", "prev", "layer", "rule", "reason", "paths", "request", "response");
  Reader reader = CORDON_TRY(Reader::Open(path));
  while (const auto line = CORDON_TRY(reader.NextLine())) {
    const Json record = CORDON_TRY(reader.Parse(*line, kUnused));
    if (const Status taken = replay.Take(record); !taken) {
      return Fail("cannot replay record {} of {}: {}", CountOf(record, "seq"), path,
                  taken.error().message);
    }
  }
  if (!replay.begun()) return Fail("{} holds no records", path);
  return replay.decisions();
}

}  // namespace cordon::journal
