#include "instructions.h"

#include <sys/stat.h>

#include <algorithm>
#include <deque>
#include <set>

#include <fmt/format.h>

#include "cordon/base/links.h"
#include "listing.h"
#include "placeholders.h"
#include "recipe.h"
#include "select.h"

namespace cordon::harness {
namespace {

// These bound the work that a huge or hostile repository adds to a launch.
constexpr std::size_t kMaxDirectoriesSearched = 5000;
constexpr std::size_t kMaxRepositoryLinks = 1000;
constexpr std::uint64_t kAssumedSizeBehindLink = 4096;

class Placer {
 public:
  Placer(const profile::Profile& profile, const LaunchRequest& request, Launch& launch)
      : hidden_(profile.filesystem.hide), request_(request), launch_(launch) {
    for (const GeneratedFile& file : launch.files) taken_.insert(file.path);
  }

  void Link(const Path& path, const Path& destination) {
    if (!taken_.insert(path).second) return;
    if (IsMasked(destination)) {
      ShowFromUnderMask(path, destination);
    } else {
      launch_.links.push_back({path, destination});
    }
  }

  // False if there is no such file.
  bool Share(const Path& source, const Path& target) {
    const Path real = ResolveUpTo(source, request_.worktree);
    std::error_code absent;
    if (!std::filesystem::exists(std::filesystem::symlink_status(real, absent))) return false;
    if (IsWithin(real, request_.worktree)) {
      Link(target, real);
    } else if (taken_.insert(target).second) {
      launch_.shared.push_back({real, target});
    }
    return true;
  }

 private:
  bool IsMasked(const Path& path) const {
    return std::ranges::any_of(launch_.masked, [&](const Path& masked) {
      return IsWithin(path, request_.worktree / masked);
    });
  }

  // Judged by first components alone, which errs towards hiding.
  bool MayHoldHidden(const Path& path) const {
    const Path home = Lookup(request_.host_environment, "HOME");
    const auto first = [&](const Path& absolute) {
      return absolute.lexically_relative(request_.worktree).begin()->native();
    };
    return std::ranges::any_of(hidden_, [&](const std::string& entry) {
      return MatchesWildcard(first(request_.worktree / InHome(entry, home)), first(path));
    });
  }

  // A link would lead to the mask, so the file itself is shown.
  void ShowFromUnderMask(const Path& path, const Path& source) {
    if (const Path onward = DestinationOf(source); !onward.empty()) {
      launch_.links.push_back({path, (source.parent_path() / onward).lexically_normal()});
    } else if (!MayHoldHidden(source)) {
      launch_.shared.push_back({source, path});
    }
  }

  const std::vector<std::string>& hidden_;
  const LaunchRequest& request_;
  Launch& launch_;
  std::set<Path> taken_;
};

Status PlaceSkills(const profile::Harness& harness, const LaunchRequest& request, Placer& placer) {
  for (const std::string& skill : harness.skills) {
    if (harness.skills_directory.empty()) return Fail("{} takes no skills", harness.name);
    Path source = request.worktree / InHome(skill, Lookup(request.host_environment, "HOME"));
    if (!source.has_filename()) source = source.parent_path();
    const Path target = InHome(harness.skills_directory, request.home) / source.filename();
    if (!placer.Share(source, target)) {
      return Fail("the skill {} in the profile's [harness] does not exist", source);
    }
  }
  return {};
}

Status PlaceUserFiles(const profile::Harness& harness, const LaunchRequest& request,
                      Placer& placer) {
  const Path home = Lookup(request.host_environment, "HOME");
  const Path moved = Lookup(request.host_environment, harness.directory_variable);
  const Path outside = moved.empty() ? InHome(harness.directory, home) : moved;
  const Path inside = InHome(harness.directory, request.home);
  const Fd root = CORDON_TRY(Open("/", O_PATH | O_DIRECTORY));
  for (const std::string& entry : harness.share) {
    const Path source = outside / InHome(entry, home);
    const Path target = inside / InHome(entry, request.home);
    if (!source.is_absolute()) continue;
    const Path directory = ResolveUpTo(source.parent_path(), request.worktree);
    if (directory.empty()) continue;
    for (const DirectoryEntry& found : ListBeneath(root.get(), directory.relative_path())) {
      if (!MatchesName(source.filename(), found.name)) continue;
      placer.Share(directory / found.name, target.parent_path() / found.name);
    }
  }
  return {};
}

// What `wanted` asks for in one directory of the worktree, whose listing is `entries`.
std::vector<Path> MatchesIn(int root, const Path& directory,
                            const std::vector<DirectoryEntry>& entries,
                            const profile::RepositoryLinks& wanted) {
  std::vector<Path> matches;
  const auto look_for = [&](const Path& pattern) {
    const Path parent = directory / pattern.parent_path();
    const auto match = [&](const DirectoryEntry& entry) {
      if (MatchesName(pattern.filename(), entry.name)) matches.push_back(parent / entry.name);
    };
    if (!pattern.has_parent_path()) {
      std::ranges::for_each(entries, match);
    } else if (std::ranges::binary_search(entries, pattern.begin()->native(), {},
                                          &DirectoryEntry::name)) {
      std::ranges::for_each(ListBeneath(root, parent), match);
    }
  };
  std::ranges::for_each(wanted.find, look_for);
  if (matches.empty()) std::ranges::for_each(wanted.otherwise, look_for);
  return matches;
}

// Breadth first, leaving out hidden directories and installed packages.
void AddMatchesBelow(int root, const Path& start, const profile::RepositoryLinks& wanted,
                     std::vector<Path>& matches) {
  std::uint64_t budget = wanted.below;
  std::deque<Path> queue = {start};
  for (std::size_t searched = 0; searched < kMaxDirectoriesSearched && !queue.empty(); ++searched) {
    const Path directory = std::move(queue.front());
    queue.pop_front();
    const std::vector<DirectoryEntry> entries = ListBeneath(root, directory);
    for (const DirectoryEntry& entry : entries) {
      if (entry.type == FileType::kDirectory && !entry.name.starts_with('.') &&
          entry.name != "node_modules") {
        queue.push_back(directory / entry.name);
      }
    }
    if (searched == 0) continue;
    for (Path& match : MatchesIn(root, directory, entries, wanted)) {
      struct stat status{};
      if (::fstatat(root, match.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
      const std::uint64_t size = S_ISLNK(status.st_mode) ? kAssumedSizeBehindLink : status.st_size;
      if (size > budget) continue;
      budget -= size;
      matches.push_back(std::move(match));
    }
  }
}

Status PlaceRepositoryFiles(const profile::RepositoryLinks& wanted, const LaunchRequest& request,
                            Placer& placer) {
  const Fd root = CORDON_TRY(Open(request.worktree, O_PATH | O_DIRECTORY));
  const std::vector<Path> directories = DirectoriesToCwd(request);
  std::vector<Path> matches;
  for (const Path& directory : directories) {
    const std::vector<DirectoryEntry> entries = ListBeneath(root.get(), directory);
    std::ranges::move(MatchesIn(root.get(), directory, entries, wanted),
                      std::back_inserter(matches));
  }
  if (wanted.below > 0) AddMatchesBelow(root.get(), directories.back(), wanted, matches);

  for (std::size_t i = 0; i < std::min(matches.size(), kMaxRepositoryLinks); ++i) {
    const Json values = {{"name", matches[i].filename().native()},
                         {"number", fmt::format("{:03}", i)}};
    placer.Link(InHome(CORDON_TRY(FillText(wanted.link, values)), request.home),
                request.worktree / matches[i]);
  }
  return {};
}

}  // namespace

std::vector<Path> DirectoriesToCwd(const LaunchRequest& request) {
  std::vector<Path> directories = {Path()};
  if (!IsWithin(request.cwd, request.worktree)) return directories;
  for (const Path& step : request.cwd.lexically_relative(request.worktree)) {
    if (step != ".") directories.push_back(directories.back() / step);
  }
  return directories;
}

Status AddInstructions(const profile::Profile& profile, const LaunchRequest& request,
                       Launch& launch) {
  const profile::Harness& harness = profile.harness;
  Placer placer(profile, request, launch);
  CORDON_TRY(PlaceSkills(harness, request, placer));
  CORDON_TRY(PlaceUserFiles(harness, request, placer));
  for (const profile::RepositoryLinks& wanted : harness.repository) {
    CORDON_TRY(PlaceRepositoryFiles(wanted, request, placer));
  }
  return {};
}

}  // namespace cordon::harness
