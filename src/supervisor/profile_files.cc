#include "profile_files.h"

#include <variant>

#include "cordon/paths/normalize.h"
#include "cordon/policy/policy.h"
#include "cordon/profile/shipped.h"

namespace cordon::supervisor {
namespace {

std::vector<Path> FilesAndLinksOf(const profile::Profile& profile) {
  std::vector<Path> files = profile.source_links;
  for (const profile::Source& source : profile.sources) {
    if (!profile::IsShipped(source.path)) files.emplace_back(source.path);
  }
  return files;
}

}  // namespace

std::vector<std::string> ProfileGlobs(const profile::Profile& profile, const std::string& root,
                                      paths::Flavor flavor) {
  std::vector<std::string> globs;
  for (const Path& file : FilesAndLinksOf(profile)) {
    const auto relative = paths::Normalize(file.native(), {flavor, root}).relative;
    if (relative) globs.push_back(policy::LiteralGlob(*relative));
  }
  return globs;
}

Status RefuseWritableProfile(const profile::Profile& profile, const sandbox::Plan& host_view,
                             const Path& worktree) {
  for (const Path& file : FilesAndLinksOf(profile)) {
    if (IsWithin(file, worktree)) continue;
    for (const sandbox::Mount& mount : host_view.mounts) {
      const auto* bind = std::get_if<sandbox::Bind>(&mount.what);
      if (bind != nullptr && bind->access == sandbox::Access::kWritable &&
          IsWithin(file, bind->source)) {
        return Fail(
            "the worker could change its own profile, {}, since it may write {}; move the profile, "
            "or narrow [filesystem] write",
            file, bind->source);
      }
    }
  }
  return {};
}

}  // namespace cordon::supervisor
