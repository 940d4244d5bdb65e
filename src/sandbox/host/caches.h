#pragma once

#include "cordon/base/environment.h"
#include "cordon/sandbox/host_view.h"

// Package caches that outlast a run. Each repository has its own, apart from the user's.
namespace cordon::sandbox::host {

inline Path CachesIn(const Path& state) {
  return state / "caches";
}

// On the host. Its parent is out of workers' reach.
Path CacheDirectory(const profile::Profile& profile, const HostRequest& request, const Path& state);

// What points package managers at the cache, as the worker sees it.
Environment CacheVariables(const Path& cache);

}  // namespace cordon::sandbox::host
