#pragma once

#include <cstdint>
#include <vector>

#include "bind_sources.h"
#include "layout.h"

namespace cordon::sandbox {

// The one tmpfs that holds the root's skeleton, generated files, masks and all scratch space.
Result<Fd> MakeStore(std::uint64_t size);

// The worker's file tree, which grows in place as more of its layout becomes known.
struct FileTree {
  // `store` and `proc` are mounts that are not attached yet. The store then covers the host's
  // /proc.
  static Result<FileTree> Begin(Fd store, Fd proc);

  // Adds the nodes from `placed` on. Those before must be the ones that it has already.
  Status Grow(const Layout& layout, const BindSources& sources);

  Fd store;
  Fd proc;
  // Writable until the caller says otherwise.
  Fd root;
  std::size_t placed = 0;
  // The masks and seals that cover something of the host's, as indices into the layout.
  std::vector<std::size_t> masks;
};

}  // namespace cordon::sandbox
