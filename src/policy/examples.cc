#include "cordon/policy/examples.h"

#include <algorithm>

#include "cordon/policy/policy.h"
#include "matcher.h"

namespace cordon::policy {
namespace {

// What an example leaves out is taken from its rule, so that it tests only what it mentions.
Call CallOf(const profile::Example& example, const profile::Rule& rule) {
  Call call{.tool = example.tool, .input = example.input};
  if (call.tool.empty() && !rule.when.tool.empty()) call.tool = rule.when.tool.front();
  if (!rule.kinds.empty()) call.kind = rule.kinds.front();
  if (!example.url.empty()) {
    call.action = Action::kFetch;
    call.urls = {example.url};
  }
  if (!example.path.empty()) call.action = Action::kWrite;
  if (!rule.actions.empty()) call.action = rule.actions.front();
  if (!example.command.empty()) {
    call.action = Action::kShell;
    call.command_lines = {example.command};
  }
  call.action = example.action.value_or(call.action);
  if (!example.path.empty()) {
    call.targets = {
        {example.path, call.action == Action::kRead ? shell::Use::kRead : shell::Use::kWrite}};
  }
  return call;
}

bool MatchesExample(const Matcher& matcher, const profile::Example& example, const Scope& scope) {
  const Event event = Examine(CallOf(example, matcher.rule()), scope, nullptr);
  Json relied_on;
  State state = example.state;
  if (matcher.rule().on == profile::Phase::kResult) {
    return matcher.OnResult({.tool = event.tool,
                             .action = event.action,
                             .failed = example.failed,
                             .output = example.output},
                            state, relied_on);
  }
  Subject subject(event, scope, state);
  subject.fingerprint = Fingerprint(event);
  for (std::uint64_t i = 1; i < std::min(example.repeats, profile::kMaxWindow + 1); ++i) {
    state[kRecentCallsKey].push_back(subject.fingerprint);
  }
  return matcher.OnEvent(subject, relied_on).holds();
}

}  // namespace

Result<std::vector<Trial>> TryExamples(const profile::Profile& profile) {
  const Scope scope{.root = "/worktree", .home = "/home/user"};
  CORDON_TRY(Policy::Compile(profile, scope));
  std::vector<Trial> trials;
  for (const profile::Rule& rule : profile.policy.rules) {
    if (rule.examples.empty()) continue;
    const Matcher matcher = CORDON_TRY(Matcher::Compile(rule, profile.policy.lists));
    for (const profile::Example& example : rule.examples) {
      trials.push_back({.rule = rule.id,
                        .source = example.source,
                        .example = example.text,
                        .must_match = example.must_match,
                        .matched = MatchesExample(matcher, example, scope)});
    }
  }
  return trials;
}

}  // namespace cordon::policy
