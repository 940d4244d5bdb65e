#include "host/visibility.h"

#include <algorithm>
#include <set>
#include <utility>

#include "cordon/base/names.h"

namespace cordon::sandbox::host {
namespace {

constexpr auto kPrivateDirectories =
    Names("/tmp", "/var/tmp", "/dev/shm", "/proc", "/etc", "/run", kCacheInside);
constexpr auto kMixedDirectories =
    Names("/home", "/root", "/opt", "/srv", "/mnt", "/media", "/var/lib", "/var/opt", "/sys");
constexpr auto kMixedInHome =
    Names(".local", ".local/share", ".local/state", ".config", ".cache", ".ssh", ".gnupg", ".aws",
          ".docker", ".kube", ".claude", ".codex", ".gemini");

bool HoldsKeys(const Path& path) {
  constexpr auto kKeyDirectories = Names("/.ssh/", "/.gnupg/", "/.aws/", "/.kube/");
  return std::ranges::any_of(kKeyDirectories, [&](std::string_view name) {
    return path.native().find(name) != std::string::npos;
  });
}

bool IsBind(Sight sight) {
  return sight == Sight::kReadOnly || sight == Sight::kWritable;
}

std::string_view ParentOf(std::string_view path) {
  return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
}

// Stands in for a link at a place such as ~/.config, which must stay a directory of the worker's
// own because programs keep their settings there.
void LinkEachBelow(std::vector<Mount>& mounts, const Path& link, const Path& destination) {
  std::vector<Mount> links;
  for (const Mount& mount : mounts) {
    const bool nested =
        !links.empty() && IsWithin(mount.target, std::get<Symlink>(links.back().what).destination);
    if (nested || mount.target == destination || !IsWithin(mount.target, destination)) continue;
    links.push_back({link / mount.target.lexically_relative(destination), Symlink{mount.target}});
  }
  mounts.insert(mounts.end(), links.begin(), links.end());
}

}  // namespace

bool CoversPrivateDirectory(const Path& path) {
  const std::string& outer = path.native();
  return outer == "/" || std::ranges::any_of(kPrivateDirectories, [&](std::string_view inner) {
           return inner.starts_with(outer) &&
                  (inner.size() == outer.size() || inner[outer.size()] == '/');
         });
}

Visibility::Visibility(Landmarks landmarks) : landmarks_(std::move(landmarks)) {
  Set("/", Sight::kNothing);
  Set(landmarks_.personal, Sight::kNothing);
  Set(landmarks_.state, Sight::kHidden);
  Set(landmarks_.worktree, Sight::kWorktree);
  for (const char* name : {".local", ".local/share", ".config"}) {
    Resolved directory = Resolve(landmarks_.personal / name);
    if (!directory.links.empty()) moved_.push_back(std::move(directory.path));
  }
}

const Visibility::Rules::value_type& Visibility::Narrowest(std::string_view path) const {
  for (; path.starts_with('/'); path = ParentOf(path)) {
    if (const auto rule = rules_.find(path); rule != rules_.end()) return *rule;
  }
  return *rules_.find("/");
}

Sight Visibility::At(const Path& path) const {
  return Narrowest(path.native()).second.sight;
}

bool Visibility::IsBound(const Path& path) const {
  return IsBind(At(path));
}

bool Visibility::IsMixed(const Path& directory) const {
  const std::string_view text = directory.native();
  const auto is_named = [&](std::string_view name) {
    return text.size() > name.size() && text.ends_with(name) &&
           text[text.size() - name.size() - 1] == '/';
  };
  // PATH may come from another account, so any home counts.
  return CoversPrivateDirectory(directory) || IsWithin(landmarks_.personal, directory) ||
         IsWithin(landmarks_.worktree, directory) || ParentOf(text) == "/home" ||
         std::ranges::count(kMixedDirectories, text) != 0 ||
         std::ranges::any_of(kMixedInHome, is_named) || std::ranges::count(moved_, directory) != 0;
}

bool Visibility::LeavesACheckout(const Resolved& resolved) {
  for (const Link& link : resolved.links) {
    for (auto above = ParentOf(link.path.native()); !IsWithin(resolved.path, above);
         above = ParentOf(above)) {
      if (above == landmarks_.personal.native()) break;  // a repository of dotfiles
      if (Resolve(Path(above) / ".git").exists()) return true;
    }
  }
  return false;
}

const Link* Visibility::UntrustedLink(const Resolved& resolved) const {
  const auto found = std::ranges::find_if(resolved.links, [&](const Link& link) {
    const Sight sight = At(link.path);
    return sight != Sight::kNothing && sight != Sight::kReadOnly;
  });
  return found == resolved.links.end() ? nullptr : &*found;
}

void Visibility::Set(const Path& path, Sight sight, Owner owner) {
  rules_.insert_or_assign(path.native(), Rule{sight, owner});
}

void Visibility::KeepLinks(const Resolved& resolved) {
  for (const Link& link : resolved.links) links_.emplace(link.path.native(), link.destination);
}

bool Visibility::Show(const Resolved& resolved) {
  const Path& path = resolved.path;
  if (!(resolved.is_directory() || resolved.is_file()) || UntrustedLink(resolved)) return false;
  if (At(path) == Sight::kNothing && !IsMixed(path) && !HoldsKeys(path) &&
      !LeavesACheckout(resolved)) {
    const bool closed =
        (resolved.mode & S_IROTH) == 0 && resolved.links.empty() && !IsWithin(path, "/etc");
    const bool users = closed || IsWithin(path, landmarks_.personal);
    Set(path, Sight::kReadOnly, users ? Owner::kUser : Owner::kSystem);
  }
  if (!IsBound(path)) return false;
  KeepLinks(resolved);
  return true;
}

void Visibility::Withhold(std::string_view path) {
  if (!IsBind(Narrowest(path).second.sight)) return;
  const Resolved resolved = resolver_.Resolve(path);
  if (resolved.exists() && IsBound(resolved.path)) {
    rules_.try_emplace(resolved.path.native(), Rule{Sight::kHidden});
  }
}

void Visibility::Generate(const Path& path, std::string content) {
  generated_.insert_or_assign(path.native(), std::move(content));
}

std::vector<Mount> Visibility::BindsAndMasks() const {
  std::vector<Mount> mounts;
  std::set<std::string_view> pins;
  for (const auto& [path, rule] : rules_) {
    const auto& [outer_path, outer] = Narrowest(ParentOf(path));
    if (IsBind(rule.sight) && rule != outer) {
      const Access access = rule.sight == Sight::kWritable ? Access::kWritable : Access::kReadOnly;
      mounts.push_back({path, Bind{path, access, rule.owner}});
    } else if (!IsBind(rule.sight) && rule.sight != Sight::kWorktree && IsBind(outer.sight)) {
      mounts.push_back({path, Mask{}});
    }
    if (outer.sight != Sight::kWritable || rule == outer) continue;
    // A worker that renamed a directory on the way would move the path out from under its rule for
    // the next run. A mount point cannot be renamed.
    for (auto step = ParentOf(path); step != outer_path; step = ParentOf(step)) pins.insert(step);
  }
  for (const std::string_view pin : pins) mounts.push_back({pin, Bind{pin, Access::kWritable}});
  return mounts;
}

std::vector<Mount> Visibility::Mounts() const {
  std::vector<Mount> mounts = BindsAndMasks();
  for (const auto& [path, destination] : links_) {
    if (Narrowest(path).second.sight != Sight::kNothing) continue;
    const Path place = Path(path).parent_path();
    if (place == landmarks_.personal && IsMixed(path)) {
      LinkEachBelow(mounts, path, Tidy(place / destination));
    } else {
      mounts.push_back({path, Symlink{destination}});
    }
  }
  for (const auto& [path, content] : generated_) {
    if (Narrowest(path).second.sight != Sight::kNothing || links_.contains(path)) continue;
    mounts.push_back({path, Generated{content}});
  }
  return mounts;
}

}  // namespace cordon::sandbox::host
