#include "cordon/sandbox/host_view.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "host/caches.h"
#include "host/grants.h"
#include "host/scratch.h"
#include "host/seeding.h"
#include "host/system.h"
#include "host/toolchains.h"
#include "host/variables.h"
#include "host/visibility.h"

namespace cordon::sandbox {
namespace host {
namespace {

constexpr unsigned kOverflowId = 65534;

// Empty if HOME is not set to an absolute path.
Path UserHome(const Environment& environment, Resolver& resolver) {
  const Path home = Lookup(environment, "HOME");
  return home.is_absolute() ? resolver.Resolve(home.native()).path : Path();
}

Path PersonalDirectory(const Path& home, const Path& worker_home) {
  // Service accounts have such homes.
  constexpr auto kUnfit = Names("", "/usr", "/usr/bin", "/usr/sbin", "/bin", "/sbin", "/dev/null");
  const bool unfit = std::ranges::count(kUnfit, home.native()) != 0 || CoversPrivateDirectory(home);
  return unfit ? worker_home : home;
}

Result<Landmarks> FindLandmarks(const HostRequest& request) {
  Resolver resolver;
  Landmarks landmarks{
      .home = UserHome(request.environment, resolver),
      .worktree = resolver.Resolve(request.worktree.native()).path,
      .state = resolver.Resolve(std::filesystem::absolute(request.state_directory).native()).path,
      .worker_home = WorkerHome(request.staging)};
  landmarks.personal = PersonalDirectory(landmarks.home, landmarks.worker_home);

  const Path& worktree = landmarks.worktree;
  if (IsWithin(landmarks.home, worktree)) {
    return Fail(
        "the worktree {} is or contains the home directory, whose keys and settings the worker "
        "would get; run in a project's directory, or name one with -C",
        worktree);
  }
  if (IsWithin(landmarks.state, worktree)) {
    return Fail(
        "the worktree {} is or contains the state directory {}, where the worker could alter its "
        "own record; set CORDON_STATE_DIR to a directory outside it",
        worktree, landmarks.state);
  }
  if (IsWithin(worktree, landmarks.state)) {
    return Fail(
        "the worktree {} lies in the state directory, which no worker may see; run elsewhere, "
        "or set CORDON_STATE_DIR to another directory",
        worktree);
  }
  if (CoversPrivateDirectory(worktree)) {
    return Fail(
        "the worktree {} is a directory that the whole system shares; run in a project's "
        "directory, or name one with -C",
        worktree);
  }
  return landmarks;
}

unsigned WorkerId(unsigned callers) {
  return callers == 0 || callers == kOverflowId ? 1000 : callers;
}

std::string WorkerName(const Environment& environment) {
  const std::string_view name = Lookup(environment, "USER");
  const bool plain = std::ranges::all_of(name, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
  });
  const bool usable = plain && !name.empty() && name != "root" && name != "nobody";
  return std::string(usable ? name : "worker");
}

// Harnesses run their commands in the account's shell, and models write them for bash.
std::string WorkerShell(Visibility& visibility, const Environment& environment) {
  if (visibility.Resolve("/bin/bash").is_program()) return "/bin/bash";
  const Resolved bash = visibility.Resolve(FindOnPath("bash", environment).value_or("/"));
  return bash.is_program() && visibility.Show(bash) ? bash.path : "/bin/sh";
}

Environment OwnVariables(Visibility& visibility, const HostRequest& request, const Path& cache) {
  Environment own = cache.empty() ? Environment() : CacheVariables(cache);
  own["HOME"] = visibility.landmarks().worker_home;
  const bool stays_root = !request.staging.empty() && ::geteuid() == 0;
  own["USER"] = own["LOGNAME"] = stays_root ? "root" : WorkerName(request.environment);
  if (!request.staging.empty()) own["TMPDIR"] = TemporaryDirectory(request.staging);
  own["SHELL"] = WorkerShell(visibility, request.environment);
  own["PWD"] = request.cwd;
  return own;
}

std::string HostsName() {
  utsname names{};
  ::uname(&names);
  return names.nodename;
}

void HideRelatives(Visibility& visibility, std::span<const Path> relatives) {
  for (const Path& path : relatives) {
    const Resolved relative = visibility.Resolve(path);
    // A repository of dotfiles has the home for its checkout, and that is absent already.
    if (!relative.exists() || relative.path == visibility.landmarks().personal) continue;
    if (visibility.At(relative.path) != Sight::kWorktree &&
        !CoversPrivateDirectory(relative.path)) {
      visibility.Set(relative.path, Sight::kHidden);
    }
  }
}

}  // namespace
}  // namespace host

Outline PlanOutline(const profile::Profile& profile) {
  const bool namespaces = profile.containment.backend == profile::Backend::kNamespaces;
  return {.namespaces = namespaces,
          .uid = namespaces ? host::WorkerId(::geteuid()) : ::geteuid(),
          .gid = namespaces ? host::WorkerId(::getegid()) : ::getegid(),
          .hostname = namespaces ? Plan().hostname : host::HostsName(),
          .limits = {profile.limits.memory, profile.limits.processes, profile.limits.scratch},
          .waived = profile.containment.waive};
}

Result<Plan> PlanHostView(const profile::Profile& profile, const HostRequest& request) {
  // What is hidden comes first, since nothing that is merely found may overrule it.
  host::Visibility visibility(CORDON_TRY(host::FindLandmarks(request)));
  host::HideRelatives(visibility, request.absent);
  CORDON_TRY(host::ApplyGrants(visibility, profile.filesystem));
  host::ShowSystem(visibility);

  // A worker that may change nothing must not reach later workers through their cache either.
  const bool cached = profile.filesystem.cache && !profile.worktree.writable.empty();
  const Path cache =
      cached ? host::CacheDirectory(profile, request, visibility.landmarks().state) : Path();
  const Path cache_inside = cached && request.staging.empty() ? host::kCacheInside : cache;
  Environment environment = CORDON_TRY(host::WorkerVariables(
      profile, request.environment, host::OwnVariables(visibility, request, cache_inside)));
  Outline outline = PlanOutline(profile);
  Plan plan{
      .argv = request.argv,
      .environment = std::move(environment),
      .cwd = request.cwd,
      .home = visibility.landmarks().worker_home,
      .uid = outline.uid,
      .gid = outline.gid,
      .hostname = std::move(outline.hostname),
      .limits = outline.limits,
      .waived = std::move(outline.waived),
      .staging = request.staging,
  };
  host::GenerateNames(visibility, plan);

  host::Toolchains toolchains(visibility, plan.environment);
  toolchains.ShowSearchPath();
  if (!plan.argv.empty()) CORDON_TRY(toolchains.ShowCommand(plan.argv.front(), plan.cwd));

  plan.mounts = visibility.Mounts();
  host::LinkHome(plan, visibility.landmarks());
  host::SealWithinScratch(plan, visibility, request.absent);
  if (cached) plan.mounts.push_back({cache_inside, Bind{cache, Access::kWritable}});
  return plan;
}

void DropLinksInTheWay(Plan& plan) {
  std::vector<Path> targets;
  for (const Mount& mount : plan.mounts) {
    if (IsWithin(mount.target, plan.home)) targets.push_back(mount.target.parent_path());
  }
  std::erase_if(plan.mounts, [&](const Mount& mount) {
    return std::holds_alternative<Symlink>(mount.what) &&
           std::ranges::any_of(targets, [&](const Path& at) { return IsWithin(at, mount.target); });
  });
}

Status PrepareHostView(const Plan& plan, const HostRequest& request) {
  const Path cache =
      plan.staging.empty()
          ? host::kCacheInside
          : host::CachesIn(std::filesystem::weakly_canonical(request.state_directory));
  for (const Mount& mount : plan.mounts) {
    const auto* bind = std::get_if<Bind>(&mount.what);
    if (bind != nullptr && IsWithin(mount.target, cache)) {
      CORDON_TRY(MakeDirectories(bind->source));
      host::SeedCache({request.worktree, bind->source, bind->source.parent_path() / "seeded"},
                      request.environment);
    }
  }
  return {};
}

std::vector<std::string> WritableOutside(const Plan& plan, const Path& worktree) {
  std::vector<std::string> writable = {plan.home,      "/tmp",        "/var/tmp",   "/dev/shm",
                                       "/dev/null",    "/dev/zero",   "/dev/full",  "/dev/random",
                                       "/dev/urandom", "/dev/tty",    "/dev/pts",   "/dev/fd",
                                       "/dev/stdin",   "/dev/stdout", "/dev/stderr"};
  if (!plan.staging.empty()) {
    std::erase(writable, "/var/tmp");
    std::ranges::replace(writable, std::string("/tmp"), TemporaryDirectory(plan.staging).native());
  }
  for (const Mount& mount : plan.mounts) {
    const auto* bind = std::get_if<Bind>(&mount.what);
    if (bind != nullptr && bind->access == Access::kWritable && !IsWithin(mount.target, worktree)) {
      writable.push_back(mount.target);
    }
  }
  return writable;
}

}  // namespace cordon::sandbox
