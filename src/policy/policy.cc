#include "cordon/policy/policy.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "boundary.h"
#include "cordon/profile/shipped.h"
#include "coverage.h"
#include "matcher.h"
#include "rule_index.h"
#include "subject.h"
#include "wording.h"

namespace cordon::policy {
namespace {

// Opinions while they are gathered. Among equally strict ones the earliest decides.
struct Hearing {
  std::vector<Opinion> opinions;
  // From rules that only keep state: on record, but never deciding.
  std::vector<Opinion> notes;
  std::vector<StateChange> bookkeeping;
  Json relied_on;

  void Add(const Matcher& matcher, Kind kind) {
    Opinion opinion = matcher.Opine();
    // The call that a prompt repeats has made these changes already.
    if (kind == Kind::kPermissionPrompt && matcher.rule().kinds.empty()) opinion.changes.clear();
    (matcher.rule().verdict ? opinions : notes).push_back(std::move(opinion));
  }
};

Opinion NoObjection() {
  return {.verdict = Verdict::kAllow, .rule = "default", .reason = "No rule objects."};
}

Decision Conclude(Hearing hearing, const State& state) {
  Decision decision{.changes = std::move(hearing.bookkeeping),
                    .relied_on = std::move(hearing.relied_on)};
  std::vector<Opinion>& opinions = hearing.opinions;
  bool overflows = false;
  for (const auto* group : {&opinions, &hearing.notes}) {
    for (const Opinion& opinion : *group) {
      for (const StateChange& change : opinion.changes) {
        overflows = overflows || !Fits(state, change);
        if (!change.key.starts_with(kOwnStatePrefix)) decision.changes.push_back(change);
      }
    }
  }
  if (overflows) {
    opinions.push_back({.rule = "state-limit",
                        .reason = fmt::format("A rule or engine would take the run's state past "
                                              "{} keys, or {} bytes for one change.",
                                              kMaxStateKeys, kMaxStateChangeBytes)});
  }
  const auto deciding = std::ranges::max_element(opinions, {}, [](const Opinion& opinion) {
    return std::pair(opinion.verdict, opinion.stop != Stop::kNone);
  });
  decision.deciding = std::move(*deciding);
  opinions.erase(deciding);
  decision.others = std::move(opinions);
  std::ranges::move(hearing.notes, std::back_inserter(decision.others));
  return decision;
}

// The first thing about the event that cannot be known before it runs; empty if there is none.
std::string FirstUnknown(const Event& event) {
  if (!event.unknowns.empty()) return Brief(event.unknowns.front());
  for (const PathFact& fact : event.paths) {
    if (fact.use != shell::Use::kRead || fact.normal.problem.empty()) continue;
    return fmt::format("which file {} is, since {}", Quoted(Brief(fact.spelling)),
                       fact.normal.problem);
  }
  return "";
}

}  // namespace

struct Policy::Compiled {
  void HearCall(const Subject& subject, Hearing& hearing) const;
  void HearDefault(const Coverage& coverage, Hearing& hearing) const;
  void HearUnknown(std::string_view unknown, Hearing& hearing) const;
  void Count(const Subject& subject, Hearing& hearing) const;
  bool NamesTool(const std::string& tool) const;

  Scope scope;
  Verdict fallback = Verdict::kAllow;
  Verdict unknown_tool = Verdict::kAsk;
  Verdict dynamic = Verdict::kAsk;
  std::optional<std::uint64_t> tool_calls;
  bool counts_repeats = false;
  Boundary boundary;
  std::vector<Matcher> on_calls;
  std::vector<Matcher> on_results;
  RuleIndex index;
};

bool Policy::Compiled::NamesTool(const std::string& tool) const {
  return std::ranges::any_of(on_calls, [&](const Matcher& matcher) {
    return matcher.rule().verdict == Verdict::kAllow &&
           std::ranges::count(matcher.rule().when.tool, tool) > 0;
  });
}

void Policy::Compiled::HearCall(const Subject& subject, Hearing& hearing) const {
  const Event& event = *subject.event;
  if (!event.fault.empty()) {
    hearing.opinions.push_back(
        {.rule = "unexaminable",
         .reason = fmt::format("The call cannot be examined: {}.", Brief(event.fault))});
  }
  boundary.Judge(subject, hearing.opinions);
  if (!event.known_tool && !NamesTool(event.tool)) {
    hearing.opinions.push_back(
        {.verdict = unknown_tool,
         .rule = "unknown-tool",
         .reason = fmt::format("Cordon does not know what the tool {} does.", Brief(event.tool)),
         .remedy = fmt::format(R"([[rule]] verdict = "allow", tool = {})", Quoted(event.tool))});
  }
}

void Policy::Compiled::HearDefault(const Coverage& coverage, Hearing& hearing) const {
  if (fallback == Verdict::kAllow) {
    if (hearing.opinions.empty()) hearing.opinions.push_back(NoObjection());
    return;
  }
  const std::optional<std::string> gap = coverage.Gap();
  if (!gap) return;
  hearing.opinions.push_back(
      {.verdict = fallback,
       .rule = "default",
       .reason = fmt::format("No rule allows {}, and the default is to {}.", *gap, Name(fallback)),
       .remedy = fmt::format(R"([[rule]] verdict = "allow", {})", *gap)});
}

void Policy::Compiled::HearUnknown(std::string_view unknown, Hearing& hearing) const {
  Opinion opinion{.verdict = dynamic,
                  .rule = "dynamic",
                  .reason = fmt::format("This cannot be known before the call runs: {}.", unknown)};
  if (dynamic != Verdict::kAllow) {
    opinion.remedy = fmt::format(R"([policy] {} = "allow")",
                                 scope.contained ? "dynamic" : "dynamic_uncontained");
  }
  hearing.opinions.push_back(std::move(opinion));
}

// Denied calls count too, or a worker that is refused again and again would never be stopped.
void Policy::Compiled::Count(const Subject& subject, Hearing& hearing) const {
  if (counts_repeats) {
    hearing.bookkeeping.push_back(
        {Operation::kAppend, std::string(kRecentCallsKey), subject.fingerprint});
  }
  if (!tool_calls) return;
  const std::uint64_t made = IntegerMember(*subject.state, kToolCallsKey).value_or(0);
  hearing.relied_on[kToolCallsKey] = made;
  hearing.bookkeeping.push_back({Operation::kIncrement, std::string(kToolCallsKey), 1});
  if (made < *tool_calls) return;
  hearing.opinions.push_back(
      {.rule = "tool-call-limit",
       .reason = fmt::format("The run has made its limit of {} tool calls.", *tool_calls),
       .remedy = fmt::format("[limits] tool_calls = {}", 2 * std::max<std::uint64_t>(made, 1)),
       .stop = Stop::kToolCallLimit});
}

Result<Policy> Policy::Compile(const profile::Profile& profile, Scope scope) {
  auto compiled = std::make_shared<Compiled>();
  const profile::Policy& policy = profile.policy;
  compiled->boundary = CORDON_TRY(Boundary::Compile(profile, scope));
  compiled->fallback = policy.fallback;
  compiled->unknown_tool = policy.unknown_tool;
  compiled->dynamic = scope.contained ? policy.dynamic : policy.dynamic_uncontained;
  compiled->tool_calls = profile.limits.tool_calls;
  compiled->scope = std::move(scope);
  compiled->on_calls.reserve(policy.rules.size());
  for (const profile::Rule& rule : policy.rules) {
    Result<Matcher> matcher = Matcher::Compile(rule, policy.lists);
    if (!matcher) return Fail("{}: rule {}: {}", rule.source, rule.id, matcher.error().message);
    (rule.on == profile::Phase::kCall ? compiled->on_calls : compiled->on_results)
        .push_back(std::move(*matcher));
    compiled->counts_repeats = compiled->counts_repeats || rule.repeats > 0;
  }
  compiled->index = RuleIndex(compiled->on_calls);
  return Policy(std::move(compiled));
}

Decision Policy::Decide(const Event& event, const State& state,
                        std::span<const Opinion> outside) const {
  const Compiled& compiled = *compiled_;
  Subject subject(event, compiled.scope, state);
  if (compiled.counts_repeats) subject.fingerprint = Fingerprint(event);

  Hearing hearing;
  if (!IsCall(event.kind)) hearing.opinions.assign(outside.begin(), outside.end());
  Coverage coverage(subject);
  std::string unknown = FirstUnknown(event);
  compiled.index.ForEachCandidate(subject, [&](std::uint32_t candidate, const Parts& suspects) {
    const Matcher& matcher = compiled.on_calls[candidate];
    const Match match = matcher.OnEvent(subject, hearing.relied_on, &suspects);
    if (match.extent == Match::Extent::kPossible && unknown.empty()) {
      unknown = fmt::format("whether the rule {} matches", matcher.rule().id);
    }
    if (match.holds()) hearing.Add(matcher, event.kind);
    if (match.holds() && matcher.rule().verdict) coverage.Add(match);
  });
  if (!IsCall(event.kind)) {
    if (hearing.opinions.empty()) {
      hearing.opinions.push_back({.rule = "default", .reason = "No layer gave a verdict."});
    }
    return Conclude(std::move(hearing), state);
  }

  compiled.HearCall(subject, hearing);
  if (event.kind == Kind::kToolCall) compiled.Count(subject, hearing);
  // The operator's own words explain a verdict best, and a shipped rule's are the most general.
  std::ranges::stable_partition(
      hearing.opinions, [](const Opinion& opinion) { return !profile::IsShipped(opinion.source); });
  hearing.opinions.insert(hearing.opinions.end(), outside.begin(), outside.end());
  compiled.HearDefault(coverage, hearing);
  if (!unknown.empty()) compiled.HearUnknown(unknown, hearing);
  return Conclude(std::move(hearing), state);
}

Decision Policy::Observe(const ToolResult& result, const State& state) const {
  Hearing hearing;
  for (const Matcher& matcher : compiled_->on_results) {
    if (matcher.OnResult(result, state, hearing.relied_on)) hearing.Add(matcher, Kind::kToolCall);
  }
  if (hearing.opinions.empty()) hearing.opinions.push_back(NoObjection());
  return Conclude(std::move(hearing), state);
}

const Scope& Policy::scope() const {
  return compiled_->scope;
}

}  // namespace cordon::policy
