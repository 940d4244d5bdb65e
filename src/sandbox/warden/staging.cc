#include "warden/staging.h"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <set>

#include "warden/call.h"

namespace cordon::sandbox::warden {
namespace {

// Landlock cannot keep one file of a writable directory from being replaced.
bool NeedsStandIn(const Plan& plan, const Mount& mount) {
  const auto* file = std::get_if<Generated>(&mount.what);
  if (file == nullptr) return false;
  return IsWithin(mount.target, plan.home) ? file->access == Access::kReadOnly
                                           : !IsWithin(mount.target, plan.staging);
}

class Stager {
 public:
  explicit Stager(const Path& root) : made_{root} {}

  // Never passes through a link, which would lead to the host's files.
  Status Directory(const Path& path) {
    if (made_.contains(path)) return {};
    CORDON_TRY(Directory(path.parent_path()));
    if (::mkdir(path.c_str(), 0700) != 0) return FailErrno("cannot make {}", path);
    made_.insert(path);
    return {};
  }

  Status Place(const Path& path, const Generated& file) {
    CORDON_TRY(Directory(path.parent_path()));
    const Fd fd = CORDON_TRY(Open(path, O_WRONLY | O_CREAT | O_EXCL, file.mode));
    return WriteAll(fd.get(), file.content);
  }

  Status Place(const Path& path, const Symlink& link) {
    CORDON_TRY(Directory(path.parent_path()));
    if (::symlink(link.destination.c_str(), path.c_str()) != 0) {
      return FailErrno("cannot make the link {}", path);
    }
    return {};
  }

  Status Place(const Path& path, const Bind& bind) { return Place(path, Symlink{bind.source}); }
  static Status Place(const Path&, const Mask&) { return {}; }

  // Landlock refuses the writes, but a program that asks first goes by the mode.
  void MarkReadOnly(const Path& root, const Staging& staging) const {
    for (const Path& path : made_) {
      const bool written = IsWithin(path, staging.home) || path == staging.temporary ||
                           path == staging.shared_memory || path == staging.sockets;
      if (!written && path != root) ::chmod(path.c_str(), 0500);
    }
  }

 private:
  std::set<Path> made_;
};

}  // namespace

Shadow::Shadow(const Plan& plan) {
  for (const Mount& mount : plan.mounts) {
    if (NeedsStandIn(plan, mount)) {
      if (!IsWithin(mount.target, "/etc")) covered_.push_back(mount.target);
    } else if (IsWithin(mount.target, "/etc")) {
      shown_.push_back(mount.target);
    }
  }
}

bool Shadow::Covers(std::string_view path) const {
  return std::ranges::any_of(covered_, [&](const auto& top) { return StartsAt(path, top); }) &&
         std::ranges::none_of(shown_, [&](const auto& shown) {
           return StartsAt(path, shown) || StartsAt(shown, path);
         });
}

Status Stage(const Plan& plan) {
  const Staging staging(plan);
  Stager stager(plan.staging);
  for (const Path& path : {staging.home, staging.temporary, staging.shared_memory,
                           staging.stand_ins, staging.sockets}) {
    CORDON_TRY(stager.Directory(path));
  }
  std::map<Path, const Mount*> last_word;
  for (const Mount& mount : plan.mounts) last_word[mount.target] = &mount;
  for (const auto& [target, mount] : last_word) {
    const auto place = [&, what = &mount->what](const Path& path) {
      return std::visit([&](const auto& content) { return stager.Place(path, content); }, *what);
    };
    if (NeedsStandIn(plan, *mount)) CORDON_TRY(place(staging.stand_ins / target.relative_path()));
    if (IsWithin(target, plan.staging)) CORDON_TRY(place(target));
  }
  stager.MarkReadOnly(plan.staging, staging);
  return {};
}

}  // namespace cordon::sandbox::warden
