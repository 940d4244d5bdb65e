#include "work.h"

#include <algorithm>
#include <set>

#include "config.h"
#include "index.h"

namespace cordon::worktree {
namespace {

std::optional<std::string> ReadChangedIndex(Tree& view, const Checkout& checkout,
                                            const Path& launch_index) {
  const Stamp stamp = view.Stat("index").value_or(Stamp());
  if (stamp == checkout.index) return std::nullopt;
  if (stamp.size > kMaxIndexSize) return "";
  // Even `git status` rewrites an index, to refresh its stat data.
  std::string text = view.Read("index", kMaxIndexSize).value_or("");
  const std::string launch_text = ReadFile(launch_index, kMaxIndexSize).value_or("");
  const auto now = ParseIndex(text, checkout.id_size);
  const auto then = ParseIndex(launch_text, checkout.id_size);
  if (now && then && !now->partial && !then->partial && SameContent(*now, *then)) return {};
  return text;
}

std::set<std::string> ChangedKeys(std::string_view before, std::string_view after) {
  auto then = ParseConfig(before);
  auto now = ParseConfig(after);
  if (!then || !now) return {"config"};
  std::ranges::sort(*then);
  std::ranges::sort(*now);
  std::vector<Setting> differing;
  std::ranges::set_symmetric_difference(*then, *now, std::back_inserter(differing));
  std::set<std::string> keys;
  for (const Setting& setting : differing) keys.insert(setting.Key());
  keys.erase("lfs.repositoryformatversion");  // which LFS sets wherever it runs
  return keys;
}

// LFS installs its hooks wherever it runs, which is no act of the worker's.
bool IsLfsHook(Tree& view, const std::string& path) {
  const std::string text = view.Read(path, 1024).value_or("");
  return text.ends_with(fmt::format("\ngit lfs {} \"$@\"\n", NameOf(path)));
}

}  // namespace

bool Work::Changed(const Checkout& checkout) const {
  return head != checkout.head || index || !loose_ends.empty() || !concluded.empty() ||
         refs != launch_refs;
}

Result<Work> ReadWork(Tree& view, const Checkout& checkout, const Path& launch_index) {
  auto refs = CORDON_TRY(ReadRefs(view));
  Work work{.launch_refs = LaunchRefs(checkout),
            .refs = std::move(refs),
            .head = ReadRefFile(view, "HEAD"),
            .loose_ends = ReadLooseEnds(view),
            .rebasing = view.Stat("rebase-merge") || view.Stat("rebase-apply"),
            .index = ReadChangedIndex(view, checkout, launch_index)};
  std::erase_if(work.loose_ends, [&](const LooseEnd& end) {
    return std::ranges::count(checkout.loose_ends, end.commit) > 0;
  });
  for (const std::string& name : checkout.operation) {
    if (!view.Stat(name)) work.concluded.push_back(name);
  }
  return work;
}

void DenyTampering(Tree& view, const Checkout& checkout, Report& report) {
  const std::string config = view.Read("config", kMaxConfigSize).value_or("?");
  if (config != checkout.config) {
    for (const std::string& key : ChangedKeys(checkout.config, config)) {
      report.Deny(SubjectIn(checkout, {{"config", key}}),
                  {"git-config", fmt::format("git config {} applied inside the run only", key)});
    }
  }
  for (const std::string& hook : view.FilesBelow("hooks").value_or(std::vector<std::string>())) {
    if (IsLfsHook(view, hook)) continue;
    report.Deny(SubjectIn(checkout, {{"hook", NameOf(hook)}}),
                {"git-hook", fmt::format("git's {} applied inside the run only", hook)});
  }
  if (view.Read("objects/info/alternates", kMaxConfigSize) != checkout.alternates) {
    report.Deny(SubjectIn(checkout, {{"objects", "objects/info/alternates"}}),
                {"git-objects", "git's objects were deleted or redirected inside the run only"});
  }
}

Json SubjectIn(const Checkout& checkout, Json subject) {
  if (!checkout.path.empty()) subject["submodule"] = checkout.path;
  return subject;
}

}  // namespace cordon::worktree
