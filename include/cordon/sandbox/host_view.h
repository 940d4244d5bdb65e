#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/profile/profile.h"
#include "cordon/sandbox/hull.h"
#include "cordon/sandbox/plan.h"

// What a worker sees of the host: the system, toolchains, caches, variables and the profile's
// grants. Reads the host and changes nothing.
namespace cordon::sandbox {

struct HostRequest {
  // The caller's.
  Environment environment;
  // The command, whose program and interpreter are made visible wherever they are installed.
  std::vector<std::string> argv;
  Path cwd;
  Path worktree;
  Path state_directory;
  // Never visible, even where they lie below something that is: the real git directory, the main
  // checkout and sibling worktrees.
  std::vector<Path> absent;
  // The common git directory, whose workers share a package cache. Empty for a plain directory.
  Path repository;
  // See Plan::staging.
  Path staging;
};

// The worker's private home. Were it at the path of the user's, a write meant for the host would
// seem to succeed and then be lost.
inline constexpr std::string_view kWorkerHome = "/run/cordon/home";

inline Path WorkerHome(const Path& staging) {
  return staging.empty() ? Path(kWorkerHome) : HomeDirectory(staging);
}

Outline PlanOutline(const profile::Profile& profile);

// A whole plan but for the worktree's own mounts and the listeners. Refuses a worktree that is or
// contains the home or state directory.
Result<Plan> PlanHostView(const profile::Profile& profile, const HostRequest& request);

// The private home has links to what is shown of the user's. Call this once all mounts are added,
// to drop the links that stand where a directory is needed.
void DropLinksInTheWay(Plan& plan);

// Makes the repository's package cache, and adds to it the dependencies that the user has fetched.
Status PrepareHostView(const Plan& plan, const HostRequest& request);

// The paths outside `worktree` that the plan lets a worker write, devices included.
std::vector<std::string> WritableOutside(const Plan& plan, const Path& worktree);

}  // namespace cordon::sandbox
