#pragma once

#include <cstdint>
#include <vector>

#include "bind_sources.h"
#include "layout.h"

namespace cordon::sandbox {

struct TreeParts {
  BindSources sources;
  // Mounts that are not attached yet.
  Fd proc;
  Fd store;
};

// The one tmpfs that holds the root's skeleton, generated files, masks and all scratch space.
Result<Fd> MakeStore(std::uint64_t size);

struct FileTree {
  Fd root;
  // The masks and seals that cover something of the host's, as indices into the layout.
  std::vector<std::size_t> masks;
};

// Builds the tree and makes it the root of this mount namespace. The root itself is still writable.
Result<FileTree> EnterFileTree(const Layout& layout, TreeParts parts);

}  // namespace cordon::sandbox
