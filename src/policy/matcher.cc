#include "matcher.h"

#include <algorithm>
#include <span>

#include "cordon/base/text.h"
#include "url.h"
#include "wording.h"

namespace cordon::policy {
namespace {

using Extent = Match::Extent;

bool FieldMatches(const Json& input, std::string_view dotted, const TextPatterns& patterns) {
  const Json* field = &input;
  if (dotted != "*") {
    for (const std::string_view key : Split(dotted, '.')) field = &Member(*field, key);
  }
  return patterns.MatchesWithin(*field);
}

// Of the `suspects`, or else of all `count` parts.
Parts PartsWhere(std::size_t count, const Parts* suspects, const auto& holds) {
  Parts parts;
  for (std::size_t i = 0; i < (suspects == nullptr ? count : suspects->size()); ++i) {
    const std::size_t part = suspects == nullptr ? i : (*suspects)[i];
    if (holds(part)) parts.push_back(part);
  }
  return parts;
}

bool IsOnlyWildcards(const TextPatterns& patterns) {
  return patterns.given() && !patterns.has_expressions();
}

bool Passes(const profile::StateTest& test, const Json& value) {
  const double number = value.is_number() ? value.get<double>() : 0;
  // A key that was never set counts as zero, and as false.
  const auto equals = [&](const Json& wanted) {
    return value == wanted || (value.is_null() && (wanted == 0 || wanted == false));
  };
  const auto contains = [&](const Json& wanted) {
    return value.is_array() && std::find(value.begin(), value.end(), wanted) != value.end();
  };
  return (!test.equals || equals(*test.equals)) && (!test.contains || contains(*test.contains)) &&
         (!test.at_least || number >= *test.at_least) && (!test.below || number < *test.below);
}

bool AnyArgument(const TextPatterns& patterns, const shell::Command& command) {
  return !command.words.empty() &&
         std::ranges::any_of(std::span(command.words).subspan(1),
                             [&](const std::string& word) { return patterns.Matches(word); });
}

// Whether the command matches whatever its run-time words turn out to be.
bool SurelyMatches(const TextPatterns& patterns, const shell::Command& command,
                   std::string_view text) {
  return command.certain ? patterns.MustMatchAfter(text.substr(0, *command.certain))
                         : patterns.Matches(text);
}

bool PossiblyMatches(const TextPatterns& patterns, const shell::Command& command,
                     std::string_view text) {
  return command.certain ? patterns.MayMatchAfter(text.substr(0, *command.certain))
                         : patterns.Matches(text);
}

bool MatchesHost(const TextPatterns& patterns, std::string_view host) {
  return patterns.Matches(WithoutPort(host)) || patterns.Matches(host);
}

}  // namespace

Result<Matcher::Selector> Matcher::Selector::Compile(const profile::Selector& selector,
                                                     const profile::NamedPatterns& lists) {
  using enum TextPatterns::Subject;
  Selector compiled;
  compiled.tool = CORDON_TRY(TextPatterns::Compile(selector.tool, lists));
  compiled.command = CORDON_TRY(TextPatterns::Compile(selector.command, lists, kCommand));
  compiled.argument = CORDON_TRY(TextPatterns::Compile(selector.argument, lists));
  compiled.host = CORDON_TRY(TextPatterns::Compile(selector.host, lists, kHost));
  if (!selector.path.empty()) {
    compiled.path_globs = CORDON_TRY(ExpandLists(selector.path, lists));
    compiled.path.emplace();
    for (const std::string& glob : compiled.path_globs) {
      if (glob.starts_with("re:")) return Fail("`path` takes globs, not regular expressions");
      CORDON_TRY(compiled.path->Add(glob));
    }
  }
  for (const auto& [field, patterns] : selector.input) {
    compiled.input.emplace_back(field, CORDON_TRY(TextPatterns::Compile(patterns, lists)));
  }
  return compiled;
}

Result<Matcher> Matcher::Compile(const profile::Rule& rule, const profile::NamedPatterns& lists) {
  Matcher matcher;
  matcher.rule_ = rule;
  matcher.when_ = CORDON_TRY(Selector::Compile(rule.when, lists));
  matcher.unless_ = CORDON_TRY(Selector::Compile(rule.unless, lists));
  matcher.output_ = CORDON_TRY(TextPatterns::Compile(rule.output, lists));
  return matcher;
}

Matcher::Key Matcher::key() const {
  if (when_.path) return Key::kPath;
  return IsOnlyWildcards(when_.command) ? Key::kCommand : Key::kHostOrTool;
}

profile::Patterns Matcher::key_patterns() const {
  if (when_.path) return when_.path_globs;
  for (const TextPatterns* patterns : {&when_.command, &when_.host, &when_.tool}) {
    if (IsOnlyWildcards(*patterns)) return patterns->wildcards();
  }
  return {"*"};
}

bool Matcher::AppliesTo(const Event& event) const {
  if (!rule_.kinds.empty()) return std::ranges::count(rule_.kinds, event.kind) > 0;
  return IsCall(event.kind) ||
         (event.kind == Kind::kNetwork && (when_.host.given() || unless_.host.given()));
}

bool Matcher::ToolHolds(std::string_view tool) const {
  return (!when_.tool.given() || when_.tool.Matches(tool)) && !unless_.tool.Matches(tool);
}

bool Matcher::ActionHolds(Action action) const {
  return rule_.actions.empty() || std::ranges::count(rule_.actions, action) > 0;
}

bool Matcher::StateHolds(const State& state, Json& relied_on) const {
  return std::ranges::all_of(rule_.state, [&](const profile::StateTest& test) {
    return Passes(test, relied_on[test.key] = Member(state, test.key));
  });
}

bool Matcher::RepeatsHold(const Subject& subject, Json& relied_on) const {
  if (rule_.repeats <= 1) return true;
  const Json& recent = Member(*subject.state, kRecentCallsKey);
  if (!recent.is_array()) return false;
  const auto earlier =
      std::min<std::ptrdiff_t>(std::ssize(recent), static_cast<int>(rule_.window) - 1);
  const std::uint64_t times =
      1 + std::count(recent.end() - earlier, recent.end(), subject.fingerprint);
  if (times < rule_.repeats) return false;
  relied_on[kRecentCallsKey] = recent;
  return true;
}

// Doubt about run-time words never works in the worker's favour: a refusal that might hold is
// kPossible, and a grant must be sure.
Extent Matcher::OnCommand(const shell::Command& command, std::string_view text) const {
  const bool has_argument = !when_.argument.given() || AnyArgument(when_.argument, command);
  if (!restricts()) {
    const bool named = !when_.command.given() || SurelyMatches(when_.command, command, text);
    const bool excepted = PossiblyMatches(unless_.command, command, text) ||
                          AnyArgument(unless_.argument, command) ||
                          (command.certain && unless_.argument.given());
    return named && has_argument && !excepted ? Extent::kParts : Extent::kNone;
  }
  const bool any_command = !when_.command.given();
  if ((!any_command && !PossiblyMatches(when_.command, command, text)) ||
      SurelyMatches(unless_.command, command, text) || AnyArgument(unless_.argument, command)) {
    return Extent::kNone;
  }
  if (has_argument && (any_command || when_.command.Matches(text))) return Extent::kParts;
  return command.certain ? Extent::kPossible : Extent::kNone;
}

bool Matcher::OnPath(const Location& location, Action action) const {
  // A refusal to write or read a path holds for a shell command that would do the same.
  const Action use = location.fact->use == shell::Use::kRead ? Action::kRead : Action::kWrite;
  if (!ActionHolds(action) && !(restricts() && ActionHolds(use))) return false;
  if (restricts()) {
    return (!when_.path || when_.path->Touch(location)) &&
           !(unless_.path && unless_.path->Cover(location));
  }
  return (!when_.path || when_.path->Cover(location)) &&
         !(unless_.path && unless_.path->Touch(location));
}

bool Matcher::OnHost(std::string_view host) const {
  return (!when_.host.given() || MatchesHost(when_.host, host)) && !MatchesHost(unless_.host, host);
}

Match Matcher::OnParts(const Subject& subject, const Parts* suspects) const {
  const Event& event = *subject.event;
  Match match{.extent = Extent::kWhole};
  if (when_.path || unless_.path) {
    match.paths =
        PartsWhere(subject.locations.size(), key() == Key::kPath ? suspects : nullptr,
                   [&](std::size_t i) { return OnPath(subject.locations[i], event.action); });
    if (match.paths.empty()) return {};
    match.extent = Extent::kParts;
  } else if (!ActionHolds(event.action)) {
    return {};
  }
  if (when_.host.given() || unless_.host.given()) {
    match.hosts = PartsWhere(event.hosts.size(), nullptr,
                             [&](std::size_t i) { return OnHost(event.hosts[i]); });
    if (match.hosts.empty()) return {};
    match.extent = Extent::kParts;
  }
  if (when_.command.given() || when_.argument.given() || unless_.command.given() ||
      unless_.argument.given()) {
    // Which command uses which path is not known, so a grant needs them all.
    if (!restricts() && !match.paths.empty() && match.paths.size() < event.paths.size()) return {};
    match.extent = Extent::kNone;
    match.commands = PartsWhere(
        event.commands.size(), key() == Key::kCommand ? suspects : nullptr, [&](std::size_t i) {
          const Extent extent = OnCommand(event.commands[i], subject.commands[i]);
          match.extent = std::max(match.extent, extent);
          return extent == Extent::kParts;
        });
  }
  return match;
}

Match Matcher::OnEvent(const Subject& subject, Json& relied_on, const Parts* suspects) const {
  const Event& event = *subject.event;
  const auto field_matches = [&](const auto& field) {
    return FieldMatches(event.input, field.first, field.second);
  };
  if (!AppliesTo(event) || !ToolHolds(event.tool) ||
      !std::ranges::all_of(when_.input, field_matches) ||
      std::ranges::any_of(unless_.input, field_matches)) {
    return {};
  }
  Match match = OnParts(subject, suspects);
  if (match.extent == Extent::kNone || (rule_.state.empty() && rule_.repeats == 0)) return match;
  // A prompt repeats a call that has passed these tests, and has since changed what they read.
  if (event.kind == Kind::kPermissionPrompt && rule_.kinds.empty()) {
    return restricts() ? Match{} : match;
  }
  return StateHolds(*subject.state, relied_on) && RepeatsHold(subject, relied_on) ? match : Match{};
}

bool Matcher::OnResult(const ToolResult& result, const State& state, Json& relied_on) const {
  return ToolHolds(result.tool) && ActionHolds(result.action) &&
         (!rule_.failed || *rule_.failed == result.failed) &&
         (!output_.given() || output_.MatchesWithin(result.output)) && StateHolds(state, relied_on);
}

Opinion Matcher::Opine() const {
  Opinion opinion{.verdict = rule_.verdict.value_or(Verdict::kAllow),
                  .rule = rule_.id,
                  .reason = rule_.reason,
                  .source = rule_.source,
                  .remedy = rule_.remedy,
                  .stop = rule_.stop ? Stop::kPolicy : Stop::kNone};
  if (opinion.reason.empty()) opinion.reason = fmt::format("The rule {} matches.", rule_.id);
  if (opinion.remedy.empty() && restricts()) {
    opinion.remedy = ListLine("policy", "disable", rule_.id);
  }

  const bool only_if_allowed = !rule_.always && rule_.verdict != Verdict::kDeny;
  const auto add_changes = [&](Operation operation, const Json& values) {
    for (const auto& [key, value] : values.items()) {
      opinion.changes.push_back({operation, key, value, only_if_allowed});
    }
  };
  for (const std::string& key : rule_.erase) {
    opinion.changes.push_back({Operation::kDelete, key, nullptr, only_if_allowed});
  }
  add_changes(Operation::kSet, rule_.set);
  add_changes(Operation::kIncrement, rule_.increment);
  add_changes(Operation::kAppend, rule_.append);
  return opinion;
}

}  // namespace cordon::policy
