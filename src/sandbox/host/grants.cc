#include "host/grants.h"

#include <algorithm>

namespace cordon::sandbox::host {
namespace {

struct Grant {
  std::string entry;  // as the profile has it
  Sight sight = Sight::kReadOnly;
  Resolved resolved;
};

// The directory that an entry starts from, and the rest of it.
std::pair<Path, Path> Anchor(const std::string& entry, const Landmarks& landmarks) {
  if (entry == "~" || entry.starts_with("~/")) {
    const Path& home = landmarks.home.empty() ? landmarks.personal : landmarks.home;
    return {home, Path(entry.substr(1)).relative_path()};
  }
  return {entry.starts_with('/') ? "/" : landmarks.worktree, Path(entry).relative_path()};
}

bool StaysInWorktree(const Path& base, const Path& rest, const Landmarks& landmarks) {
  return IsWithin(Tidy(base / rest), landmarks.worktree);
}

Status CheckGrant(const Visibility& visibility, const Grant& grant) {
  const Landmarks& landmarks = visibility.landmarks();
  const Path& path = grant.resolved.path;
  const bool writes = grant.sight == Sight::kWritable;
  if (!grant.resolved.exists()) return Fail("{} does not exist; make it or drop the entry", path);
  if (IsWithin(path, landmarks.state)) return Fail("no worker may see Cordon's state directory");
  if (writes && visibility.At(path) == Sight::kHidden) {
    return Fail("it belongs to another checkout of the repository, which no worker may change");
  }
  if (path == landmarks.personal && !writes) return {};
  if (CoversPrivateDirectory(path) || IsWithin(landmarks.personal, path) ||
      IsWithin(path, "/proc")) {
    return Fail("{} is too wide; name what the worker needs from inside it", path);
  }
  return {};
}

Result<std::vector<Grant>> ResolveGrants(Visibility& visibility,
                                         const profile::Filesystem& filesystem) {
  std::vector<Grant> grants;
  for (const Sight sight : {Sight::kReadOnly, Sight::kWritable}) {
    for (const std::string& entry :
         sight == Sight::kWritable ? filesystem.write : filesystem.read) {
      const auto [base, rest] = Anchor(entry, visibility.landmarks());
      if (StaysInWorktree(base, rest, visibility.landmarks())) continue;
      Grant grant{entry, sight, visibility.Resolve(base / rest)};
      if (visibility.At(grant.resolved.path) == Sight::kWorktree) continue;
      if (const Status valid = CheckGrant(visibility, grant); !valid) {
        return Fail("[filesystem] cannot grant \"{}\": {}", entry, valid.error().message);
      }
      grants.push_back(std::move(grant));
    }
  }
  return grants;
}

void ApplyGrant(Visibility& visibility, const Grant& grant) {
  const Path& path = grant.resolved.path;
  visibility.KeepLinks(grant.resolved);
  if (path != visibility.landmarks().personal) {
    const bool system =
        grant.sight == Sight::kReadOnly && (IsWithin(path, "/etc") || IsWithin(path, "/usr"));
    visibility.Set(path, grant.sight, system ? Owner::kSystem : Owner::kUser);
    return;
  }
  // The home's entries are bound one by one, but for those that start with a dot: credentials and
  // harnesses' settings live there.
  for (const DirectoryEntry& entry : List(path)) {
    const Resolved child = visibility.Resolve(path / entry.name);
    if (entry.name.starts_with('.') || !child.links.empty()) continue;
    if ((child.is_directory() || child.is_file()) && visibility.At(child.path) == Sight::kNothing) {
      visibility.Set(child.path, Sight::kReadOnly);
    }
  }
}

Status ApplyHide(Visibility& visibility, const std::string& entry, std::span<const Grant> grants) {
  const auto [base, rest] = Anchor(entry, visibility.landmarks());
  if (StaysInWorktree(base, rest, visibility.landmarks())) return {};
  // A trailing "/**" says no more than the directory's name does.
  const Path pattern = rest.filename() == "**" ? rest.parent_path() : rest;
  if (pattern.native().find("**") != std::string::npos) {
    return Fail("[filesystem] cannot hide \"{}\": outside the worktree, use * for each level",
                entry);
  }
  for (const Path& match : Expand(base, pattern)) {
    const Resolved hidden = visibility.Resolve(match);
    if (!hidden.exists() || visibility.At(hidden.path) == Sight::kWorktree) continue;
    const auto rival = std::ranges::find(grants, hidden.path,
                                         [](const Grant& grant) { return grant.resolved.path; });
    if (rival == grants.end()) {
      visibility.Set(hidden.path, Sight::kHidden);
    } else if (match == base / pattern) {  // a name is narrower than a pattern that matches it
      return Fail(R"([filesystem] both hides "{}" and grants "{}"; drop one of them)", entry,
                  rival->entry);
    }
  }
  return {};
}

}  // namespace

Status ApplyGrants(Visibility& visibility, const profile::Filesystem& filesystem) {
  const std::vector<Grant> grants = CORDON_TRY(ResolveGrants(visibility, filesystem));
  for (const Grant& grant : grants) ApplyGrant(visibility, grant);
  for (const Grant& grant : grants) {
    if (const Link* link = visibility.UntrustedLink(grant.resolved)) {
      return Fail(
          "[filesystem] cannot grant \"{}\": a worker could have made the link {}; if {} is what "
          "you mean, name that",
          grant.entry, link->path, grant.resolved.path);
    }
  }
  for (const std::string& entry : filesystem.hide) CORDON_TRY(ApplyHide(visibility, entry, grants));
  return {};
}

}  // namespace cordon::sandbox::host
