#pragma once

#include <cstddef>
#include <optional>
#include <variant>
#include <vector>

#include "cordon/sandbox/plan.h"

// The worker's file tree as an ordered list, worked out without touching the system.
namespace cordon::sandbox {

// A directory above something else. In scratch space the worker could rename it and put its own
// files at the paths below, unless it is pinned: made a mount point, which cannot be renamed.
struct Passage {
  bool pinned = false;
};
// A private, writable directory.
struct Scratch {
  mode_t mode = 01777;
};
struct ProcFs {};
struct PtyFs {};
// A mask that cannot even be opened.
struct Seal {};

struct Node {
  Path target;
  std::variant<Passage, Scratch, ProcFs, PtyFs, Seal, Bind, Generated, Symlink, Mask> what;
  // The nearest node above that is not a passage, as an index. None directly on the root.
  std::optional<std::size_t> base;

  template <typename Kind>
  bool Is() const {
    return std::holds_alternative<Kind>(what);
  }
  // Whether what lies below is Cordon's own, so that mount points can be made there.
  bool Own() const { return Is<Scratch>() || Is<Mask>() || Is<Seal>(); }
};

// Parents come first.
using Layout = std::vector<Node>;

// See Outline::displaced.
std::vector<std::string> FindDisplaced(const Plan& plan, const std::vector<Path>& sealed = {});

// What every sandbox has, but for that.
Layout LayOutHull(const std::vector<std::string>& displaced);

// The hull's nodes, and then the plan's mounts and a seal on each of `sealed`.
Result<Layout> LayOut(const Plan& plan, const std::vector<Path>& sealed = {});

}  // namespace cordon::sandbox
