#include "cordon/policy/replay.h"

#include <algorithm>
#include <iterator>

#include "boundary.h"

namespace cordon::policy {
namespace {

std::vector<Opinion> OutsideOpinions(const Decision& decision) {
  std::vector<Opinion> outside = {decision.deciding};
  std::ranges::copy(decision.others, std::back_inserter(outside));
  std::erase_if(outside, [](const Opinion& opinion) { return opinion.layer == Layer::kRules; });
  return outside;
}

bool Differ(const Opinion& a, const Opinion& b) {
  return a.verdict != b.verdict || a.stop != b.stop;
}

}  // namespace

Result<Replay> Replay::Begin(const profile::Profile& recorded, const profile::Profile& trial,
                             Scope scope, State state) {
  // Compile adds those of the trial.
  for (const std::string& grant : WriteGrants(recorded, scope)) std::erase(scope.writable, grant);
  Policy policy = CORDON_TRY(Policy::Compile(trial, std::move(scope)));
  return Replay(std::move(policy), trial.ask.mode, std::move(state));
}

Replayed Replay::Decide(const Precedent& precedent) {
  const std::vector<Opinion> outside = OutsideOpinions(*precedent.decision);
  Decision decision = policy_.Decide(*precedent.event, state_, outside);
  if (precedent.original != nullptr && decision.deciding.verdict != Verdict::kDeny) {
    // A rewrite cannot overrule a refusal of what was proposed.
    Decision proposed = policy_.Decide(*precedent.original, state_, outside);
    if (proposed.deciding.verdict == Verdict::kDeny) decision = std::move(proposed);
  }

  const bool changed = Differ(decision.deciding, precedent.decision->deciding);
  bool allowed = decision.deciding.verdict == Verdict::kAllow;
  if (!changed) {
    allowed = precedent.allowed;
  } else if (decision.deciding.verdict == Verdict::kAsk) {
    allowed = precedent.answered ? precedent.allowed : ask_mode_ == profile::AskMode::kAccept;
  }
  Apply(state_, decision.changes, allowed);
  return {std::move(decision.deciding), allowed, changed};
}

Replayed Replay::Observe(const ToolResult& result, const Decision& recorded) {
  Decision decision = policy_.Observe(result, state_);
  Apply(state_, decision.changes, /*allowed=*/true);
  const bool changed = Differ(decision.deciding, recorded.deciding);
  return {std::move(decision.deciding), /*allowed=*/true, changed};
}

}  // namespace cordon::policy
