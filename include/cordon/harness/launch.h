#pragma once

#include <string>
#include <vector>

#include "cordon/base/clock.h"
#include "cordon/base/environment.h"
#include "cordon/profile/profile.h"

namespace cordon::harness {

struct LaunchRequest {
  std::string prompt;
  std::vector<std::string> extra_arguments;
  Environment host_environment;
  // A harness from one of these places is run only inside the sandbox.
  std::vector<Path> untrusted;
  // The rest are as the worker sees them.
  Path worktree;
  Path cwd;
  Path home;
  Path hook;
  // The harness must wait at least this long for a hook, so that Cordon's own deadlines come first.
  Duration hook_timeout{};
  std::string gateway_url;  // "http://127.0.0.1:<port>", with no path
  std::string placeholder_key;
  // The harness's name for the conversation to resume, if there is one.
  std::string session;
};

struct GeneratedFile {
  Path path;
  std::string content;
  bool writable = false;  // a seed in the private home that the harness may change
};

// A symbolic link in the private home.
struct GeneratedLink {
  Path path;
  Path destination;
};

// A file or directory of the user's, such as global instructions, to be shown read-only.
struct SharedPath {
  Path source;
  Path target;
};

struct Launch {
  std::vector<std::string> argv;  // argv[0] is absolute
  std::string input;              // the harness's standard input
  Environment environment;
  std::vector<GeneratedFile> files;
  std::vector<GeneratedLink> links;
  std::vector<SharedPath> shared;
  // What of the worktree the harness must not see, relative to its root.
  std::vector<Path> masked;
  std::string version;
};

Result<Launch> PlanLaunch(const profile::Profile& profile, const LaunchRequest& request);

}  // namespace cordon::harness
