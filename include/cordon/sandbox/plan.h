#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/base/json.h"

// A sandbox as a plain value. The launcher carries it out and has no opinions of its own. It adds
// /proc, /dev and a private, writable /tmp, /var/tmp, /dev/shm and home to whatever is listed.
namespace cordon::sandbox {

enum class Access { kReadOnly, kWritable };

// Whose files a bind shows. When the caller is root, the worker owns the user's files, and has
// only a stranger's rights to the system's.
enum class Owner { kUser, kSystem };

struct Bind {
  Path source;
  Access access = Access::kReadOnly;
  Owner owner = Owner::kUser;
};
// Outside the private home and /tmp a generated file is always read-only.
struct Generated {
  std::string content;
  Access access = Access::kReadOnly;
  mode_t mode = 0644;
};
struct Symlink {
  Path destination;
};
// Covers an existing file or directory with an empty one. The run stops if the host lifts the mask.
struct Mask {};

// Mounts are made parents first, whatever their order; of two at one target the later is on top.
// No mount point is ever created inside a bind.
struct Mount {
  Path target;
  std::variant<Bind, Generated, Symlink, Mask> what;
};

// A socket that is made in the sandbox's namespaces and handed to the supervisor, listening.
struct UnixListener {
  Path path;
};
enum class Transport { kTcp, kUdp };
struct LoopbackListener {
  std::uint16_t port = 0;
  Transport transport = Transport::kTcp;
  std::string address = "127.0.0.1";
};
// At every address across the link, which is a second network namespace joined to the worker's.
// The worker's own ports stay free. The link is made only for a plan with such a listener.
struct RemoteListener {
  std::uint16_t port = 0;
  Transport transport = Transport::kTcp;
};
// Not a listener but its opposite: TakeSocket gets from it sockets that can reach the worker's.
struct SocketSource {};
struct Listener {
  std::string name;
  std::variant<UnixListener, LoopbackListener, RemoteListener, SocketSource> address;
};

// 198.18.0.0/16, from the range that is set aside for benchmarks and routed nowhere.
inline constexpr std::uint32_t kRemoteRange = 0xc6120000;
inline constexpr int kRemoteRangeBits = 16;
// The far end of the link.
inline constexpr const char* kRemoteRouter = "198.19.255.1";

struct Limits {
  std::optional<std::uint64_t> memory;
  std::optional<std::uint64_t> processes;
  std::optional<std::uint64_t> scratch;

  bool operator==(const Limits&) const = default;
};

struct Plan {
  std::vector<std::string> argv;  // argv[0] is looked up on the PATH inside
  Environment environment;
  Path cwd;
  Path home;
  // The worker's ids inside. Never 0.
  uid_t uid = 1000;
  gid_t gid = 1000;
  std::string hostname = "cordon";
  std::vector<Mount> mounts;
  std::vector<Listener> listeners;
  // Addresses that lie across the link, besides kRemoteRange.
  std::vector<std::string> remote_addresses;
  Limits limits;
  std::vector<std::string> waived;
  // Set for the Landlock back end, and only for that: a directory of the host's, which holds the
  // home and whatever else is the worker's own. With no mounts, a bind is at its source's path, or
  // is a link from this directory.
  Path staging;
};

inline Path HomeDirectory(const Path& staging) {
  return staging / "home";
}
inline Path TemporaryDirectory(const Path& staging) {
  return staging / "tmp";
}

// For --dry-run.
Json ToJson(const Plan& plan);

}  // namespace cordon::sandbox
