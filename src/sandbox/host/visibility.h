#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/sandbox/plan.h"
#include "host/survey.h"

namespace cordon::sandbox::host {

// What a worker finds at a path of the host's, and below it.
enum class Sight {
  kNothing,  // unless something further down is shown
  kHidden,   // the same, but only the profile can show anything further down
  kReadOnly,
  kWritable,
  kWorktree,  // planned elsewhere
};

// Real paths, which everything else is judged against.
struct Landmarks {
  Path home;      // the user's; empty if there is none
  Path personal;  // the same, unless it is a shared directory such as /tmp; never empty
  Path worktree;
  Path state;
  Path worker_home;
};

inline constexpr std::string_view kCacheInside = "/var/cache/cordon";

// Whether a bind at `path` would cover a directory that every sandbox makes for itself.
bool CoversPrivateDirectory(const Path& path);

// Rules about real paths. The narrowest one that covers a path decides, whatever their order.
class Visibility {
 public:
  explicit Visibility(Landmarks landmarks);

  const Landmarks& landmarks() const { return landmarks_; }
  Resolved Resolve(const Path& path) { return resolver_.Resolve(path.native()); }

  Sight At(const Path& path) const;
  bool IsBound(const Path& path) const;
  // Whether a directory holds all manner of things, as ~/.local does, and is never shown whole.
  bool IsMixed(const Path& directory) const;
  // The first link on the way that a repository or a worker could have made, or null.
  const Link* UntrustedLink(const Resolved& resolved) const;

  // Replaces any rule about that very path.
  void Set(const Path& path, Sight sight, Owner owner = Owner::kUser);
  void KeepLinks(const Resolved& resolved);

  // Shows a file or directory read-only, with the links that lead to it, unless a rule or an
  // untrusted link stands in the way. Returns whether it is now bound.
  bool Show(const Resolved& resolved);
  bool Show(const Path& path) { return Show(Resolve(path)); }
  // Hides a credential that is bound along with something else, unless a rule names it.
  void Withhold(std::string_view path);
  // Adds a file of Cordon's making, unless the host's own is bound or hidden there.
  void Generate(const Path& path, std::string content);

  // The fewest mounts that carry out the rules.
  std::vector<Mount> Mounts() const;

 private:
  struct Rule {
    Sight sight = Sight::kNothing;
    Owner owner = Owner::kUser;
    bool operator==(const Rule&) const = default;
  };
  using Rules = std::map<std::string, Rule, std::less<>>;

  // Of `path` and its ancestors. There is always a rule about "/".
  const Rules::value_type& Narrowest(std::string_view path) const;
  std::vector<Mount> BindsAndMasks() const;
  // Whether a link on the way leads out of some other project, where a worker may have run before.
  bool LeavesACheckout(const Resolved& resolved);

  Landmarks landmarks_;
  Resolver resolver_;
  std::vector<Path> moved_;  // where mixed directories of the home really are, if they are links
  Rules rules_;
  std::map<std::string, Path> links_;
  std::map<std::string, std::string> generated_;
};

}  // namespace cordon::sandbox::host
