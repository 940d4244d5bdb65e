#include "check/base_profile.h"

#include "cordon/profile/overlay.h"
#include "discover.h"

namespace cordon::worktree::check {
namespace {

// Follows links up to the worktree and no further, since those within it are the change's.
std::optional<std::string> PlaceInTree(const Path& path, const Path& root) {
  std::error_code unresolved;
  Path reached;
  for (const Path& name : std::filesystem::absolute(path, unresolved)) {
    reached = IsWithin(reached, root)
                  ? (reached / name).lexically_normal()
                  : std::filesystem::weakly_canonical(reached / name, unresolved);
  }
  return RelativeTo(root, reached);
}

// As in a run, a protected link protects what it leads to, which may hold further links.
void ObeyDestinations(std::map<std::string, std::string> pending, const Links& links,
                      Judge& judge) {
  const auto settle = [&](const auto& link) {
    if (!judge.protection().IsProtected(link.first, S_IFLNK)) return false;
    const auto next = RelativeTo("/tree", Path("/tree") / ParentOf(link.first) / link.second);
    for (const std::string& path : {next.value_or(""), links.Follow(link.first).value_or("")}) {
      if (!path.empty() && path != ".") judge.Obey(path);
    }
    return true;
  };
  while (std::erase_if(pending, settle) > 0) {
  }
}

}  // namespace

Result<std::string> LoadBaseProfile(const profile::Selection& selection, const TreeListing& base,
                                    Mirror& mirror, const Environment& environment, Judge& judge) {
  const Path& root = mirror.root();
  const Links links = CORDON_TRY(Links::Of(base, mirror));
  Judge::Extras extras;
  const auto from_base = [&](const Path& path) -> Result<std::optional<profile::OverlaidFile>> {
    const std::optional<std::string> named = PlaceInTree(path, root);
    const std::string real = named ? links.Follow(*named).value_or("") : "";
    const Version& version = VersionAt(base, real);
    if (!S_ISREG(version.mode)) return std::nullopt;
    extras.obeyed.insert(extras.obeyed.end(), {*named, real});
    std::string text = CORDON_TRY(mirror.Require(version.id, real));
    return profile::OverlaidFile{root / real, std::move(text)};
  };
  const profile::Profile loaded = CORDON_TRY(profile::Load(selection, environment, from_base));

  std::vector<Path> from_disk = loaded.source_links;
  for (const profile::Source& source : loaded.sources) {
    if (source.owner) from_disk.emplace_back(source.path);
  }
  for (const Path& file : from_disk) {
    if (const auto inside = RelativeTo(root, file)) extras.unvetted.push_back(*inside);
  }
  CORDON_TRY(judge.Compile(loaded, root, std::move(extras), environment));
  ObeyDestinations(links.targets(), links, judge);
  return loaded.name;
}

}  // namespace cordon::worktree::check
