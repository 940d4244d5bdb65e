#include "check/hazards.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "check/links.h"
#include "check/uncommitted_edits.h"
#include "config.h"
#include "cordon/base/text.h"
#include "cordon/paths/portable.h"

namespace cordon::worktree::check {
namespace {

// The edit's path and the directories above it, as far as the base lacks them. A directory's ends
// in a slash.
std::vector<std::string> NewPlaces(const Edit& edit, const TreeListing& base) {
  if (edit.version.mode == 0 || base.contains(edit.path)) return {};
  std::vector<std::string> places = {edit.path};
  for (std::string above = ParentOf(edit.path); !above.empty() && !HasDirectory(base, above);
       above = ParentOf(above)) {
    places.push_back(above + '/');
  }
  return places;
}

std::string_view WithoutSlash(std::string_view place) {
  return place.substr(0, place.size() - (place.ends_with('/') ? 1 : 0));
}

void FindUnsafeNames(const Comparison& comparison, Hazards& hazards) {
  for (const Edit& edit : comparison.edits) {
    for (const std::string& place : NewPlaces(edit, comparison.base)) {
      const std::string name = NameOf(WithoutSlash(place));
      const Status safe = paths::CollisionKey(name) == ".git"
                              ? Fail("'{}' can be taken for git's own directory", name)
                              : paths::CheckPortableName(name);
      if (safe) continue;
      hazards.push_back({edit,
                         {"unsafe-name", fmt::format("{} is unsafe on Windows or macOS: {}",
                                                     edit.path, safe.error().message)}});
    }
  }
}

void FindCollisions(const Comparison& comparison, Hazards& hazards) {
  // Only the keys of new places are kept, with every spelling that has such a key.
  std::unordered_map<std::string, std::set<std::string>> spellings;
  std::vector<std::pair<const Edit*, std::string>> added;
  for (const Edit& edit : comparison.edits) {
    if (!comparison.files.Has(edit.path)) continue;
    for (std::string& place : NewPlaces(edit, comparison.base)) {
      spellings.try_emplace(paths::CollisionKey(WithoutSlash(place)));
      added.emplace_back(&edit, std::move(place));
    }
  }
  if (added.empty()) return;

  std::string_view previous;
  const auto note = [&](std::string_view path) {
    for (std::string_view place = path; !place.empty();) {
      const std::string_view name = WithoutSlash(place);
      const auto wanted = spellings.find(paths::CollisionKey(name));
      if (wanted != spellings.end()) wanted->second.emplace(place);
      place = name.substr(0, name.rfind('/') + 1);
      if (previous.starts_with(place)) break;
    }
    previous = path;
  };
  for (const auto& [path, version] : comparison.files.files()) note(path);
  std::ranges::for_each(comparison.arrivals, note);

  for (const auto& [edit, place] : added) {
    const std::set<std::string>& all = spellings.at(paths::CollisionKey(WithoutSlash(place)));
    if (all.size() < 2) continue;
    const std::string& other = *all.begin() == place ? *all.rbegin() : *all.begin();
    hazards.push_back({*edit,
                       {"name-collision",
                        fmt::format("{} and {} are one name on Windows or macOS", place, other)}});
  }
}

Refusal RefuseLink(std::string_view path, std::string_view target, const Error& why) {
  return {"escaping-link",
          fmt::format("{} is a link to {} that {}", path, Abbreviate(target, 200), why.message)};
}

Status FindEscapesAmong(const TreeListing& links, const Links& before, const Edits& edits,
                        Mirror& mirror, Hazards& hazards) {
  const Links after = CORDON_TRY(Links::Of(links, mirror));
  for (const Edit& edit : edits) {
    if (!S_ISLNK(edit.version.mode)) continue;
    const std::string target = CORDON_TRY(mirror.Require(edit.version.id, edit.path));
    if (const auto place = after.Follow(edit.path, target); !place) {
      hazards.push_back({edit, RefuseLink(edit.path, target, place.error())});
    }
  }
  // A link that was left alone leads somewhere else once another is put in its way.
  for (const auto& [path, target] : after.targets()) {
    const auto old = before.targets().find(path);
    if (old == before.targets().end() || old->second != target) continue;
    if (const auto place = after.Follow(path); !place && before.Follow(path)) {
      hazards.push_back({{path}, RefuseLink(path, target, place.error())});
    }
  }
  return {};
}

// Links that are harmless apart can lead out together. So they are also followed through those that
// a merge would bring, and through those of earlier commits.
Status FindEscapingLinks(const Comparison& comparison, Mirror& mirror, Hazards& hazards) {
  TreeListing own;
  for (const auto& [path, version] : comparison.files.files()) {
    if (S_ISLNK(version->mode)) own.emplace_hint(own.end(), path, *version);
  }
  TreeListing all = own;
  for (const std::string& path : comparison.arrivals) {
    const Version& version = VersionAt(comparison.base, path);
    if (S_ISLNK(version.mode)) all.emplace(path, version);
  }
  ObjectIds ids;
  for (const Edit& edit : comparison.edits) {
    if (!S_ISLNK(edit.version.mode)) continue;
    ids.insert(edit.version.id);
    all[edit.path] = edit.version;
  }
  CORDON_TRY(mirror.Prefetch(ids));
  const Links before = CORDON_TRY(Links::Of(comparison.base, mirror));
  CORDON_TRY(FindEscapesAmong(own, before, comparison.edits, mirror, hazards));
  return all == own ? Status() : FindEscapesAmong(all, before, comparison.edits, mirror, hazards);
}

// Each submodule's path, with every URL that the file gives it.
using Sources = std::set<std::pair<std::string, std::string>>;

Result<Sources> SourcesIn(const Version& modules, Mirror& mirror) {
  if (!S_ISREG(modules.mode)) return Sources();
  const std::vector<Setting> settings =
      CORDON_TRY(ParseConfig(CORDON_TRY(mirror.Require(modules.id, std::string(kModulesFile)))));
  std::multimap<std::string, std::string> urls;
  for (const Setting& setting : settings) {
    if (setting.Shape() == "submodule.*.url") urls.emplace(setting.subsection, setting.value);
  }
  Sources sources;
  for (const Setting& setting : settings) {
    if (setting.Shape() != "submodule.*.path") continue;
    for (auto [url, end] = urls.equal_range(setting.subsection); url != end; ++url) {
      sources.emplace(setting.value, url->second);
    }
  }
  return sources;
}

// An old submodule with a new URL is a new submodule.
void FindNewSources(const Edit& edit, const TreeListing& base, Mirror& mirror, Hazards& hazards) {
  const Sources known = SourcesIn(VersionAt(base, edit.path), mirror).value_or(Sources());
  const Result<Sources> sources = SourcesIn(edit.version, mirror);
  if (!sources) {
    hazards.push_back({edit,
                       {"new-submodule",
                        fmt::format("{} cannot be read: {}", edit.path, sources.error().message)}});
    return;
  }
  for (const auto& [path, url] : *sources) {
    if (known.contains({path, url}) || VersionAt(base, path).mode != kGitlinkMode) continue;
    hazards.push_back(
        {edit,
         {"new-submodule", fmt::format("{} gives the submodule {} a new URL", edit.path, path)}});
  }
}

void FindNewSubmodules(const Comparison& comparison, Mirror& mirror, Hazards& hazards) {
  for (const Edit& edit : comparison.edits) {
    if (edit.path == kModulesFile) FindNewSources(edit, comparison.base, mirror, hazards);
    if (edit.version.mode != kGitlinkMode ||
        VersionAt(comparison.base, edit.path).mode == kGitlinkMode) {
      continue;
    }
    hazards.push_back(
        {edit,
         {"new-submodule", fmt::format("{} is a new submodule or nested repository", edit.path)}});
  }
}

}  // namespace

Result<Hazards> FindHazards(const Comparison& comparison, Mirror& mirror) {
  Hazards hazards;
  if (comparison.edits.empty()) return hazards;
  CORDON_TRY(FindEscapingLinks(comparison, mirror, hazards));
  FindNewSubmodules(comparison, mirror, hazards);
  FindUnsafeNames(comparison, hazards);
  FindCollisions(comparison, hazards);
  return hazards;
}

}  // namespace cordon::worktree::check
