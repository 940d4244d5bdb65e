#include "host/seeding.h"

#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "cordon/base/log.h"
#include "cordon/base/sha256.h"
#include "host/lock_files.h"
#include "host/survey.h"

namespace cordon::sandbox::host {
namespace {

constexpr std::size_t kMaxLockBytes = 64 << 20;

// Workers write this tree, perhaps at this moment, so no link in it is followed.
Result<Fd> MakeBeneath(const Path& root, const Path& directory) {
  Fd at = CORDON_TRY(Open(root, O_PATH | O_DIRECTORY));
  for (const Path& name : directory) {
    ::mkdirat(at.get(), name.c_str(), 0755);
    at = CORDON_TRY(OpenBeneath(at.get(), name, O_PATH | O_DIRECTORY));
  }
  return at;
}

// A hard link would be cheaper, and would let a worker rewrite the user's file.
Status CopyInto(const Path& root, const Path& target, const Path& source) {
  const Fd from = CORDON_TRY(Open(source, O_RDONLY));
  const Fd directory = CORDON_TRY(MakeBeneath(root, target.parent_path()));
  const Path name = target.filename();
  struct stat wanted{};
  struct stat held{};
  if (::fstat(from.get(), &wanted) != 0) return FailErrno("cannot examine {}", source);
  if (::fstatat(directory.get(), name.c_str(), &held, AT_SYMLINK_NOFOLLOW) == 0 &&
      held.st_size == wanted.st_size) {
    return {};
  }

  const std::string draft = fmt::format("{}.{}.new", name, ::getpid());
  const Fd to = CORDON_TRY(OpenBeneath(directory.get(), draft, O_WRONLY | O_CREAT | O_EXCL, 0644));
  if (::sendfile(to.get(), from.get(), nullptr, wanted.st_size) == wanted.st_size &&
      ::renameat(directory.get(), draft.c_str(), directory.get(), name.c_str()) == 0) {
    return {};
  }
  const Failure failure = FailErrno("cannot copy {}", source);
  ::unlinkat(directory.get(), draft.c_str(), 0);
  return failure;
}

void Offer(const Path& root, const Path& target, const Path& source) {
  const Status copied = CopyInto(root, target, source);
  if (!copied) log::Debug("not in the worker's cache: {}", copied.error().message);
}

std::string VersionOf(const Path& path) {
  struct stat info{};
  ::lstat(path.c_str(), &info);
  return fmt::format("{} {} {}.{};", info.st_ino, info.st_size, info.st_mtim.tv_sec,
                     info.st_mtim.tv_nsec);
}

// Calls `seed` with a lock file's text, unless it has seen this text with the user's cache as it is
// now. `downloads` is a pattern for the directories there that change with every download.
template <typename Seed>
void OncePerChange(const Seeding& seeding, const Path& lock, const Path& users_cache,
                   const Path& downloads, Seed seed) {
  struct stat info{};
  if (::lstat(lock.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) return;
  std::string versions = VersionOf(lock);
  for (const Path& directory : Expand(users_cache, downloads)) versions += VersionOf(directory);
  const Path stamp = seeding.stamps / Sha256Hex(lock.native());
  if (ReadFile(stamp, versions.size()).value_or("") == versions) return;

  const Result<Fd> file = Open(lock, O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  if (!file) return;
  seed(ReadAll(file->get(), kMaxLockBytes).value_or(""));
  const Status noted =
      MakeDirectories(seeding.stamps).and_then([&] { return WriteFile(stamp, versions); });
  if (!noted) log::Debug("{}", noted.error().message);
}

void SeedNpm(const Seeding& seeding, const Path& npm, std::string_view lock) {
  for (const Path& archive : NpmArchives(lock)) {
    Offer(seeding.packages, "npm" / archive, npm / archive);
  }
}

void SeedCargo(const Seeding& seeding, const Path& cargo, std::string_view lock) {
  const auto offer = [&](const Path& file) {
    Offer(seeding.packages, "cargo" / file, cargo / file);
  };
  const std::map<Path, CrateVersions> crates = Crates(lock);
  for (const DirectoryEntry& registry : List(cargo / "registry/index")) {
    const Path index = Path("registry/index") / registry.name;
    bool used = false;
    for (const auto& [entry, versions] : crates) {
      const std::string published = ReadFile(cargo / index / entry, kMaxLockBytes).value_or("");
      for (const auto& [checksum, archive] : versions) {
        if (published.find(checksum) == std::string::npos) continue;
        offer(index / entry);
        offer(Path("registry/cache") / registry.name / archive);
        used = true;
      }
    }
    if (used) offer(index / "config.json");
  }
}

Path UsersCache(const Environment& environment, std::string_view variable, const Path& in_home) {
  const Path named = Lookup(environment, variable);
  return named.is_absolute() ? named : "/" / Path(Lookup(environment, "HOME")) / in_home;
}

}  // namespace

void SeedCache(const Seeding& seeding, const Environment& environment) {
  const Path npm = UsersCache(environment, "npm_config_cache", ".npm");
  OncePerChange(seeding, seeding.worktree / "package-lock.json", npm, "_cacache/tmp",
                [&](std::string_view lock) { SeedNpm(seeding, npm, lock); });
  const Path cargo = UsersCache(environment, "CARGO_HOME", ".cargo");
  OncePerChange(seeding, seeding.worktree / "Cargo.lock", cargo, "registry/cache/*",
                [&](std::string_view lock) { SeedCargo(seeding, cargo, lock); });
}

}  // namespace cordon::sandbox::host
