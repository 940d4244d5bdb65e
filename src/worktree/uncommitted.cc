#include "uncommitted.h"

#include <unistd.h>

#include "walk.h"

namespace cordon::worktree {

Status ReportUncommitted(const LandingSite& site) {
  // The list is not worth a long wait on whatever the worker has left in the tree.
  constexpr auto kPatience = std::chrono::seconds(20);
  if (::access(site.store.ignored().c_str(), F_OK) != 0) return {};
  const Checkout& checkout = site.manifest.checkouts.front();
  const Quarantine quarantine =
      CORDON_TRY(Quarantine::Make(site.manifest, 0, site.store, site.environment));
  const Path index = quarantine.directory() / "current";
  if (const auto text = ReadFile(site.store.working_index(), kMaxIndexSize)) {
    const std::string whole = CORDON_TRY(quarantine.WholeIndex(*text, checkout.git_directory));
    CORDON_TRY(WriteFile(index, whole));
    // Files changed in the same second as the index are then compared by content.
    std::filesystem::last_write_time(index,
                                     std::filesystem::last_write_time(site.store.working_index()));
  }
  const std::string listed = CORDON_TRY(
      quarantine.git()
          .With("GIT_WORK_TREE", site.manifest.root)
          .With("GIT_INDEX_FILE", index)
          .Within(kPatience)
          .Run({"ls-files", "-z", "--modified", "--others", "--exclude-per-directory=.gitignore",
                "--exclude-from", site.store.ignored()}));
  for (const std::string_view record : RecordsOf(listed, '\0')) {
    const std::string path(record.substr(0, record.find_last_not_of('/') + 1));
    if (site.protection.IsHidden(path)) continue;
    // That index lacks nested repositories, and this git applies no filter.
    const std::optional<Stamp> stamp = site.tree.Stat(path);
    if (!stamp || !IsUntouched(*stamp, *stamp, site.manifest.inventory)) site.report.Changed(path);
  }
  return {};
}

}  // namespace cordon::worktree
