#include "cordon/journal/state_directory.h"

#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "cordon/base/clock.h"
#include "cordon/base/directory.h"
#include "cordon/base/text.h"
#include "cordon/journal/key.h"
#include "cordon/journal/query.h"
#include "fields.h"

// A live run has the marker live/<id>@<boot id>, a second name of its journal, on which its
// processes hold a lock. Being the same file, the marker is locked before it can be seen, and
// becomes durable with the journal's first sync.
namespace cordon::journal {
namespace {

std::string BootId() {
  return std::string(Trim(ReadFile("/proc/sys/kernel/random/boot_id", 64).value_or("")));
}

// Sorted. A directory that has not been made yet is empty.
Result<std::vector<std::string>> NamesIn(const Path& directory) {
  std::vector<std::string> names;
  const Result<Fd> opened = Open(directory, O_RDONLY | O_DIRECTORY);
  if (!opened && opened.error().code == ENOENT) return names;
  if (!opened) return Failure(opened.error());
  for (DirectoryEntry& entry : CORDON_TRY(ListDirectory(opened->get()))) {
    if (!entry.name.starts_with('.')) names.push_back(std::move(entry.name));
  }
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> Markers(const Path& state) {
  return NamesIn(state / "live").value_or(std::vector<std::string>());
}

std::string IdOfMarker(const std::string& marker) {
  return marker.substr(0, marker.find('@'));
}

bool IsPresent(const Path& path) {
  return ::access(path.c_str(), F_OK) == 0 || (errno != ENOENT && errno != ENOTDIR);
}

// What the operator started last is a batch, and not whichever of its tasks began last.
Run ParentOrSelf(const StateDirectory& state, const std::vector<std::string>& ids) {
  const Run last = state.At(ids.back());
  const std::string parent = TextOf(Member(ListRun(last).started, "parent"), "run");
  return std::ranges::binary_search(ids, parent) ? state.At(parent) : last;
}

}  // namespace

bool IsBeingWritten(const Path& journal) {
  const auto fd = Open(journal, O_RDONLY);
  return fd && ::flock(fd->get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

Result<StateDirectory> StateDirectory::Locate(const Environment& environment) {
  Path path = Lookup(environment, "CORDON_STATE_DIR");
  if (path.empty()) {
    const Path base = Lookup(environment, "XDG_STATE_HOME");
    const Path home = Lookup(environment, "HOME");
    if (!base.is_absolute() && !home.is_absolute()) {
      return Fail("there is nowhere to keep the record: set HOME or CORDON_STATE_DIR");
    }
    path = base.is_absolute() ? base / "cordon" : home / ".local/state/cordon";
  }
  // Callers compare it with other paths to keep it from the worker, so links are resolved.
  std::error_code error;
  Path real = std::filesystem::absolute(path, error);
  if (!error) real = std::filesystem::weakly_canonical(real, error);
  if (error) return FailCode(error.value(), fmt::format("cannot use the state directory {}", path));
  return StateDirectory(real.has_filename() ? real : real.parent_path());
}

Run StateDirectory::At(std::string id) const {
  Path directory = path_ / "runs" / id;
  return {std::move(id), std::move(directory)};
}

Run StateDirectory::NameRun() const {
  const Time now = std::chrono::system_clock::now();
  std::string stamp = FormatTime(now).substr(0, std::string_view("2000-01-01T00:00:00").size());
  std::erase_if(stamp, [](char c) { return c == '-' || c == ':'; });
  std::ranges::replace(stamp, 'T', '-');
  const auto fraction = now - std::chrono::floor<std::chrono::seconds>(now);
  // Parts runs that begin in the same microsecond.
  std::uint16_t salt = 0;
  if (::getrandom(&salt, sizeof salt, GRND_INSECURE) < 0) {
    salt = static_cast<std::uint16_t>(::getpid());
  }
  return At(
      fmt::format("{}-{:05x}{:03x}", stamp, fraction / std::chrono::microseconds(1), salt & 0xfff));
}

Result<LiveRun> StateDirectory::Begin(const Run& run) const {
  // Now, because by the end of the run the disk may be full.
  CORDON_TRY(EnsureKey(*this));
  CORDON_TRY(MakeDirectories(run.directory));
  LiveRun live{.run = run, .marker = path_ / "live" / fmt::format("{}@{}", run.id, BootId())};
  CORDON_TRY(MakeDirectories(live.marker.parent_path()));
  const Path journal = run.journal();
  live.lock = CORDON_TRY(Open(journal, O_RDWR | O_CREAT | O_EXCL, 0600));
  if (::flock(live.lock.get(), LOCK_EX) != 0 || ::link(journal.c_str(), live.marker.c_str()) != 0) {
    return FailErrno("cannot mark the run as live in {}, which needs locks and hard links", path_);
  }
  return live;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): the counterpart of Begin
void StateDirectory::Retire(const LiveRun& live) const {
  ::unlink(live.marker.c_str());
}

std::vector<std::string> StateDirectory::LiveIds() const {
  std::vector<std::string> ids = Markers(path_);
  std::ranges::transform(ids, ids.begin(), IdOfMarker);
  return ids;
}

std::vector<LiveRun> StateDirectory::ClaimAbandoned() const {
  std::vector<LiveRun> claimed;
  for (const std::string& name : Markers(path_)) {
    LiveRun live{.run = At(IdOfMarker(name)), .marker = path_ / "live" / name};
    auto lock = Open(live.marker, O_RDWR);
    // The lock also comes free when its holder has retired the run in the meantime.
    if (!lock || ::flock(lock->get(), LOCK_EX | LOCK_NB) != 0 || !IsPresent(live.marker)) continue;
    if (!IsPresent(live.run.journal())) {
      Retire(live);
      continue;
    }
    live.lock = std::move(*lock);
    live.earlier_boot = !name.ends_with("@" + BootId());
    claimed.push_back(std::move(live));
  }
  return claimed;
}

Result<std::vector<std::string>> StateDirectory::Ids() const {
  return NamesIn(path_ / "runs");
}

Result<Run> StateDirectory::Find(std::string_view name) const {
  if (name.empty()) return Fail(R"(name a run by its id, the start of its id, or "last")");
  std::vector<std::string> ids = CORDON_TRY(Ids());
  if (name == "last") {
    while (!ids.empty() && !IsPresent(At(ids.back()).journal())) ids.pop_back();
    if (ids.empty()) return Fail("there are no runs in {}", path_);
    return ParentOrSelf(*this, ids);
  }
  std::erase_if(ids, [&](const std::string& id) { return !id.starts_with(name); });
  if (ids.empty()) return Fail("there is no run \"{}\" in {}; see `cordon runs`", name, path_);
  if (ids.size() > 1 && ids.front() != name) {
    return Fail("\"{}\" begins the ids of {} runs, from {} to {}; give more of one", name,
                ids.size(), ids.front(), ids.back());
  }
  return At(ids.front());
}

}  // namespace cordon::journal
