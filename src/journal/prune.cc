#include "cordon/journal/prune.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <tuple>

#include "cordon/base/directory.h"
#include "cordon/journal/query.h"
#include "cordon/journal/tree.h"
#include "fields.h"

namespace cordon::journal {
namespace {

namespace fs = std::filesystem;

// A guarded session never says that it is over, and its journal holds its rules' state.
constexpr Duration kSessionIdle = std::chrono::hours(24);

// Calls `visit` on each file before looking inside it. Follows no link.
void WalkTree(const Path& root, const std::function<void(const Path&, const struct stat&)>& visit) {
  for (std::vector<Path> pending = {root}; !pending.empty();) {
    const Path path = std::move(pending.back());
    pending.pop_back();
    struct stat status{};
    if (::lstat(path.c_str(), &status) != 0) continue;
    visit(path, status);
    if (S_ISDIR(status.st_mode)) std::ranges::move(PathsIn(path), std::back_inserter(pending));
  }
}

Surplus Measure(Stock stock, const Path& directory) {
  Surplus item{.stock = stock, .directory = directory};
  WalkTree(directory, [&](const Path&, const struct stat& status) {
    item.bytes += static_cast<std::uint64_t>(status.st_blocks) * S_BLKSIZE;
    // A worker can set a file's other times.
    item.last_used = std::max(item.last_used, Time(std::chrono::seconds(status.st_ctime)));
  });
  return item;
}

// Whatever cannot be examined counts as work.
std::string WorkIn(const Path& directory) {
  std::error_code error;
  if (fs::symlink_status(directory / "git", error).type() != fs::file_type::not_found) {
    return "it holds work that has not landed";
  }
  if (!fs::is_empty(directory / "set-aside", error) && error.value() != ENOENT) {
    return "it holds files that were set aside";
  }
  return {};
}

std::string HoldOn(const Listing& listing, const std::vector<std::string>& live, Time now) {
  if (listing.unsealed == Unsealed::kRunning || std::ranges::count(live, listing.run.id) > 0) {
    return "it is live";
  }
  if (listing.unsealed == Unsealed::kDamaged) return "its journal has no seal";
  if (listing.unsealed && now - listing.last_record.value_or(now) < kSessionIdle) {
    return "its session was active in the last day";
  }
  return WorkIn(listing.run.directory);
}

// Each run of a tree is as young as the youngest, and is held if any is.
void BindTrees(std::vector<Surplus>& runs) {
  std::map<std::string, Time> youngest;
  std::map<std::string, std::string> held;
  for (const Surplus& run : runs) {
    youngest[run.tree] = std::max(youngest[run.tree], run.last_used);
    if (!run.hold.empty()) held.emplace(run.tree, run.directory.filename());
  }
  for (Surplus& run : runs) {
    run.last_used = youngest[run.tree];
    if (run.hold.empty() && held.contains(run.tree)) {
      run.hold = fmt::format("it is of one tree with run {}, which is kept", held[run.tree]);
    }
  }
}

Result<std::vector<Surplus>> TakeStock(const StateDirectory& state, Time now) {
  std::vector<Surplus> items;
  const std::vector<std::string> ids = CORDON_TRY(state.Ids());
  const std::vector<std::string> live = state.LiveIds();
  std::map<std::string, std::string> trees;
  for (const std::string& id : ids) {
    const Listing listing = ListRun(state.At(id));
    Surplus& item = items.emplace_back(Measure(Stock::kRun, listing.run.directory));
    item.last_used = listing.last_record.value_or(item.last_used);
    item.hold = HoldOn(listing, live, now);
    const Json& started = listing.started;
    const auto older =
        trees.find(TextOf(Member(started, IsParent(started) ? "continues" : "parent"), "run"));
    item.tree = trees[id] = older == trees.end() ? id : older->second;
  }
  BindTrees(items);
  for (const Path& cache : PathsIn(state.path() / "caches")) {
    items.push_back(Measure(Stock::kCache, cache));
    if (!live.empty()) items.back().hold = "a live run may be using it";
  }
  std::ranges::sort(items, {}, [](const Surplus& item) {
    return std::tie(item.stock, item.last_used, item.tree, item.directory);
  });
  return items;
}

Status RemoveForGood(const Path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error) return {};
  // Package managers, Go's for one, make their directories read-only. AT_SYMLINK_NOFOLLOW keeps a
  // link that has just taken a directory's place from passing the change on.
  WalkTree(path, [](const Path& file, const struct stat& status) {
    if (S_ISDIR(status.st_mode)) {
      std::ignore = ::fchmodat(AT_FDCWD, file.c_str(), S_IRWXU, AT_SYMLINK_NOFOLLOW);
    }
  });
  fs::remove_all(path, error);
  if (error) return FailCode(error.value(), fmt::format("cannot remove {}", path));
  return {};
}

void ForgetSessionsWithoutRuns(const StateDirectory& state) {
  for (const Path& file : PathsIn(state.path() / "sessions")) {
    const Json session = ReadFile(file, std::size_t{64} << 20)
                             .and_then([](const std::string& text) { return ParseJson(text); })
                             .value_or(Json());
    const std::string id = TextOf(session, "run");
    if (!id.empty() && ::access(state.At(id).directory.c_str(), F_OK) != 0 && errno == ENOENT) {
      ::unlink(file.c_str());
    }
  }
}

}  // namespace

Result<std::vector<Surplus>> PlanPrune(const StateDirectory& state, const Retention& retention,
                                       Time now) {
  const std::vector<Surplus> items = CORDON_TRY(TakeStock(state, now));
  const auto too_old = [&](const Surplus& item) {
    return retention.age && now - item.last_used >= *retention.age;
  };
  std::uint64_t remaining = 0;
  for (const Surplus& item : items) {
    if (!too_old(item) || !item.hold.empty()) remaining += item.bytes;
  }
  std::vector<Surplus> plan;
  for (const Surplus& item : items) {
    const bool tree_begun = !plan.empty() && !item.tree.empty() && plan.back().tree == item.tree;
    if (too_old(item)) {
      plan.push_back(item);
    } else if (retention.size && (remaining > *retention.size || tree_begun)) {
      plan.push_back(item);
      if (item.hold.empty()) remaining -= item.bytes;
    }
  }
  return plan;
}

// Each directory leaves in one step, so that no reader, and no later prune, finds half a run.
Status Prune(const StateDirectory& state, const std::vector<Surplus>& plan) {
  const Path trash = state.path() / "trash";
  // A full disk, which is when pruning matters most, has no room for another directory.
  const bool has_trash = !plan.empty() && MakeDirectories(trash);
  for (const Surplus& item : plan) {
    if (!item.hold.empty()) continue;
    const Path discarded = trash / item.directory.filename();
    const bool moved = has_trash && ::rename(item.directory.c_str(), discarded.c_str()) == 0;
    if (!moved) CORDON_TRY(RemoveForGood(item.directory));
  }
  ForgetSessionsWithoutRuns(state);
  for (const Path& discarded : PathsIn(trash)) CORDON_TRY(RemoveForGood(discarded));
  return {};
}

}  // namespace cordon::journal
