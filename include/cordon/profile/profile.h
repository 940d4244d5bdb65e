#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/clock.h"
#include "cordon/base/environment.h"
#include "cordon/base/json.h"
#include "cordon/base/names.h"
#include "cordon/profile/engine.h"
#include "cordon/profile/gateway.h"
#include "cordon/profile/harness.h"
#include "cordon/profile/host.h"
#include "cordon/profile/network.h"
#include "cordon/profile/rule.h"

namespace cordon::profile {

struct Worktree {
  std::vector<std::string> writable = {"."};
  // Globs. A path is protected when `protect` covers it and `unprotect` does not.
  std::vector<std::string> protect;
  std::vector<std::string> unprotect;
  bool commit = true;
};

struct Limits {
  std::optional<Duration> time;
  std::optional<std::uint64_t> memory;
  std::optional<std::uint64_t> processes;
  std::optional<std::uint64_t> scratch;  // the private home, /tmp and /dev/shm together
  std::optional<std::uint64_t> tool_calls;
  std::optional<double> spend_usd;
  std::map<std::string, double> daily_usd;         // by the budget's name
  std::uint64_t journal = std::uint64_t{1} << 30;  // bytes, past which the run is stopped
};

enum class AskMode { kDeny, kAccept, kWait };
constexpr auto NamesOf(AskMode) {
  return Names("deny", "accept", "wait");
}

struct Ask {
  AskMode mode = AskMode::kDeny;
  Duration timeout = std::chrono::minutes(10);
  std::vector<std::string> notify;  // a program and its arguments
};

enum class Backend { kNamespaces, kLandlock };
constexpr auto NamesOf(Backend) {
  return Names("namespaces", "landlock");
}

struct Containment {
  Backend backend = Backend::kNamespaces;
  std::vector<std::string> waive;
  // For the Landlock back end: whether a git directory and hidden files may leave the worktree
  // for the length of the run.
  bool move_aside = false;
  Duration grace = std::chrono::seconds(5);  // between SIGTERM and SIGKILL
};

// A file that went into a profile.
struct Source {
  std::string path;  // "shipped:<name>" for one that is compiled in
  std::optional<std::uint32_t> owner;
  std::string sha256;
};

inline constexpr std::string_view kShippedPrefix = "shipped:";
inline constexpr std::string_view kRedacted = "[redacted]";

struct Profile {
  std::string name;  // as the operator gave it; several are joined with "+"
  Harness harness;
  Worktree worktree;
  Filesystem filesystem;
  Env env;
  Network network;
  Gateway gateway;
  Limits limits;
  Ask ask;
  Containment containment;
  Policy policy;
  std::vector<Engine> engines;

  std::vector<Source> sources;
  // The symbolic links that were followed to reach them.
  std::vector<Path> source_links;
  // The merged document, for the record. FromResolved turns it back into the same profile, but
  // for its secrets, which are kRedacted here.
  Json resolved;
  // What was taken out of `resolved`, so that the journal can keep it out of every record.
  std::vector<std::string> secrets;
};

struct Selection {
  // Shipped names or paths, later ones over earlier ones, and all over the shipped defaults.
  std::vector<std::string> names;
  // A last layer from the command line, shaped like a profile: {"limits": {"time": "5m"}}.
  Json overrides;
};

Result<Profile> Load(const Selection& selection, const Environment& environment);
Result<Profile> FromResolved(const Json& resolved);

}  // namespace cordon::profile
