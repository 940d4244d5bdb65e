#include "report.h"

#include <algorithm>

namespace cordon::worktree {
namespace {

constexpr std::size_t kMaxListed = 1000;
constexpr std::size_t kMaxChangedFiles = 10'000;

journal::Decided GitDecision(Json subject, policy::Opinion opinion) {
  journal::Decided decided;
  decided.event = {.kind = Kind::kGit, .tool = "git", .input = std::move(subject)};
  decided.allowed = opinion.verdict == Verdict::kAllow;
  if (decided.allowed) decided.accepted_via = journal::AcceptedVia::kNoGate;
  decided.decision.deciding = std::move(opinion);
  decided.decision.deciding.layer = policy::Layer::kLanding;
  return decided;
}

}  // namespace

void Report::Decide(Json subject, policy::Opinion opinion) {
  if (landing_.decisions.size() < kMaxListed) {
    landing_.decisions.push_back(GitDecision(std::move(subject), std::move(opinion)));
  } else {
    ++unlisted_;
  }
}

void Report::Allow(Json subject, const std::string& rule, const std::string& reason) {
  Decide(std::move(subject), {.verdict = Verdict::kAllow, .rule = rule, .reason = reason});
}

void Report::Deny(Json subject, const Refusal& refusal) {
  Decide(std::move(subject),
         {.rule = refusal.rule, .reason = refusal.reason, .remedy = refusal.remedy});
}

void Report::Kept(journal::KeptRef kept) {
  if (landed().kept.size() < kMaxListed) landed().kept.push_back(std::move(kept));
}

void Report::SetAside(journal::SetAside set_aside) {
  if (landed().set_aside.size() < kMaxListed) landed().set_aside.push_back(std::move(set_aside));
}

void Report::Stranded(std::string why) {
  if (landed().stranded.empty()) landed().stranded = std::move(why);
}

void Report::Original(journal::Original original) {
  if (landed().originals.size() < kMaxListed) landed().originals.push_back(std::move(original));
}

void Report::Changed(const std::string& path) {
  if (landed().changed_files.size() < kMaxChangedFiles) landed().changed_files.push_back(path);
}

bool Report::Check(const Status& status) {
  if (!status && landed().error.empty()) landed().error = status.error().message;
  return status.has_value();
}

Landing Report::Finish() {
  std::vector<std::string>& changed = landed().changed_files;
  std::ranges::sort(changed);
  changed.erase(std::ranges::unique(changed).begin(), changed.end());
  std::ranges::stable_partition(landed().originals, &journal::Original::removed);
  if (unlisted_ > 0) {
    landing_.decisions.push_back(GitDecision(
        {{"unlisted", unlisted_}},
        {.rule = "unlisted",
         .reason = fmt::format("{} more changes were judged by the same rules", unlisted_)}));
  }
  return std::move(landing_);
}

}  // namespace cordon::worktree
