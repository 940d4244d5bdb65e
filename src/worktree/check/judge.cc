#include "check/judge.h"

#include <algorithm>

#include "config.h"
#include "discover.h"
#include "index.h"

namespace cordon::worktree::check {
namespace {

// A change shows which file was written, and not by what tool or in what state.
bool IsAboutFilesAlone(const profile::Rule& rule) {
  const profile::Selector& unless = rule.unless;
  return rule.verdict == Verdict::kDeny && rule.on == profile::Phase::kCall &&
         !rule.when.path.empty() && rule.state.empty() && unless.tool.empty() &&
         unless.command.empty() && unless.argument.empty() && unless.input.empty();
}

}  // namespace

Refusal RefuseUnvetted(const std::string& path) {
  return {"own-profile", fmt::format("{} is part of the profile, and the base lacks it", path)};
}

Status Judge::Compile(const profile::Profile& profile, const Path& root, Extras extras,
                      const Environment& environment) {
  root_ = root;
  unvetted_ = std::move(extras.unvetted);
  bounds_ = {.protect = profile.worktree.protect,
             .unprotect = profile.worktree.unprotect,
             .obeyed = std::move(extras.obeyed)};
  for (const auto* list : {&profile.worktree.writable, &profile.filesystem.write}) {
    for (const std::string& entry : *list) {
      if (const auto inside = RelativeTo(root, ExpandPath(entry, root, environment))) {
        bounds_.writable.push_back(*inside);
      }
    }
  }
  for (const std::string& entry : profile.filesystem.hide) {
    const std::string inside = RelativeTo(root, ExpandPath(entry, root, environment)).value_or("");
    if (!inside.empty()) hidden_.push_back(CORDON_TRY(paths::Glob::Compile(inside)));
  }
  protection_ = CORDON_TRY(Protection::Compile(bounds_));
  return CompileRules(profile, environment);
}

Status Judge::CompileRules(const profile::Profile& profile, const Environment& environment) {
  profile::Profile narrowed;
  narrowed.policy.lists = profile.policy.lists;
  std::ranges::copy_if(profile.policy.rules, std::back_inserter(narrowed.policy.rules),
                       IsAboutFilesAlone);
  if (narrowed.policy.rules.empty()) return {};
  const policy::Scope scope{.root = root_, .home = std::string(Lookup(environment, "HOME"))};
  rules_ = CORDON_TRY(policy::Policy::Compile(narrowed, scope));
  return {};
}

std::optional<Refusal> Judge::ApplyRules(const std::string& path) const {
  if (!rules_) return std::nullopt;
  policy::Call write{.action = Action::kWrite, .targets = {{"./" + path, shell::Use::kWrite}}};
  const policy::Opinion opinion =
      rules_->Decide(policy::Examine(std::move(write), rules_->scope(), nullptr), Json::object())
          .deciding;
  if (opinion.verdict != Verdict::kDeny || opinion.source.empty()) return std::nullopt;
  return Refusal{opinion.rule, fmt::format("{} may not be written: {}", path, opinion.reason),
                 opinion.remedy};
}

std::optional<Refusal> Judge::Change(const std::string& path, std::uint32_t mode,
                                     std::uint32_t before) const {
  if (std::ranges::any_of(unvetted_, [&](const auto& file) { return IsAtOrBelow(file, path); })) {
    return RefuseUnvetted(path);
  }
  // A submodule, like a link, stands in for a directory.
  const auto kind = [](std::uint32_t of) { return of == kGitlinkMode ? S_IFDIR : of; };
  if (mode != before && protection_->IsProtected(path, kind(before))) return RefuseProtected(path);
  if (auto refusal = protection_->JudgeChange(path, kind(mode))) return refusal;
  if (std::ranges::any_of(hidden_, [&](const auto& glob) { return glob.Covers(path); })) {
    return RefuseHidden(path);
  }
  return ApplyRules(path);
}

bool Judge::Guards(const std::string& path) const {
  return !protection_->IsWritable(path) || Change(path, S_IFREG, S_IFREG);
}

}  // namespace cordon::worktree::check
