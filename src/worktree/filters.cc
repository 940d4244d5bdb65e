#include <algorithm>
#include <set>

#include "cordon/base/names.h"
#include "cordon/base/number.h"
#include "cordon/worktree/task_worktree.h"
#include "git.h"

namespace cordon::worktree {

Result<Environment> WithoutFilters(const Worktree& worktree, Environment environment,
                                   const std::vector<Path>& untrusted) {
  constexpr auto kStock =
      Names("filter.lfs.clean\ngit-lfs clean -- %f", "filter.lfs.smudge\ngit-lfs smudge -- %f",
            "filter.lfs.process\ngit-lfs filter-process", "filter.lfs.required\ntrue");
  const Git git = Git::ForUser(worktree.root, environment, untrusted)
                      .As(OtherOwnerOf(worktree.repository->common_directory));
  const std::string settings = CORDON_TRY(git.Run({"config", "--list", "-z"}));
  std::set<std::string_view> filters;
  for (const std::string_view setting : RecordsOf(settings, '\0')) {
    if (!setting.starts_with("filter.") || std::ranges::count(kStock, setting) > 0) continue;
    filters.insert(setting.substr(0, setting.rfind('.', setting.find('\n'))));
  }

  // After any settings that the user passes this way.
  auto count = NumberAtStart<std::size_t>(Lookup(environment, "GIT_CONFIG_COUNT"));
  for (const std::string_view filter : filters) {
    // An empty command is none, and an empty boolean is false.
    for (const char* key : {"clean", "smudge", "process", "required"}) {
      environment[fmt::format("GIT_CONFIG_KEY_{}", count)] = fmt::format("{}.{}", filter, key);
      environment[fmt::format("GIT_CONFIG_VALUE_{}", count++)] = "";
    }
  }
  if (count > 0) environment["GIT_CONFIG_COUNT"] = std::to_string(count);
  return environment;
}

}  // namespace cordon::worktree
