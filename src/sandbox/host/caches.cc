#include "host/caches.h"

#include <sys/stat.h>

#include <array>
#include <utility>

#include "cordon/base/sha256.h"

namespace cordon::sandbox::host {

Path CacheDirectory(const profile::Profile& profile, const HostRequest& request,
                    const Path& state) {
  const Path& repository = request.repository.empty() ? request.worktree : request.repository;
  // The time of birth tells a repository from an earlier one that was cloned to the same place.
  struct statx info{};
  ::statx(AT_FDCWD, repository.c_str(), 0, STATX_INO | STATX_BTIME, &info);
  const std::string identity = fmt::format("{} {}.{} {}", info.stx_ino, info.stx_btime.tv_sec,
                                           info.stx_btime.tv_nsec, repository);
  // A cache holds code, by which a worker with fewer rights could act through one with more. The
  // network is left out, since fetching in one run for use in another is what the cache is for.
  const auto& [read, write, hide, cache] = profile.filesystem;
  const Json rights = Json::array({profile.worktree.writable, profile.worktree.unprotect,
                                   profile.worktree.commit, read, write, hide, profile.env.pass});
  return CachesIn(state) / Sha256Hex(identity + Dump(rights)).substr(0, 32) / "packages";
}

Environment CacheVariables(const Path& cache) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kCaches = {{
      {"npm_config_cache", "npm"},
      {"YARN_CACHE_FOLDER", "yarn"},
      {"PIP_CACHE_DIR", "pip"},
      {"UV_CACHE_DIR", "uv"},
      {"CARGO_HOME", "cargo"},
      {"CCACHE_DIR", "ccache"},
      {"GOCACHE", "go-build"},
      {"GOMODCACHE", "go-mod"},
  }};
  // The cache and the worktree are different mounts, so uv's hard links would fail with a warning.
  Environment variables = {{"UV_LINK_MODE", "copy"}};
  for (const auto& [name, directory] : kCaches) {
    variables.emplace(name, cache / directory);
  }
  return variables;
}

}  // namespace cordon::sandbox::host
