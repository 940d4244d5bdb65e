#include "manifest.h"

#include <limits>

#include "cordon/base/pack.h"

namespace cordon::worktree {

// File names are not text and an inventory can be large, so the format is binary.
constexpr std::string_view kManifestFormat = "cordon worktree manifest 2\n";

void Fields(auto& io, Is<Stamp> auto& v) {
  io(v.inode, v.mode, v.links, v.size, v.changed);
}
void Fields(auto& io, Is<Bounds> auto& v) {
  io(v.writable, v.protect, v.unprotect, v.obeyed, v.hidden, v.hooks_path);
}
void Fields(auto& io, Is<Checkout> auto& v) {
  io(v.path, v.git_directory, v.common_directory, v.inode, v.object_directories, v.id_size,
     v.partial_clone, v.sparse, v.remotes, v.config, v.alternates, v.head, v.commit, v.own_branch,
     v.packed_refs, v.symbolic_refs, v.loose_ends, v.operation, v.index);
}
void Fields(auto& io, Is<SavedFile> auto& v) {
  io(v.stamp, v.content);
}
void Fields(auto& io, Is<KnownDirectory> auto& v) {
  io(v.stamp, v.subdirectories, v.is_git_directory);
}
void Fields(auto& io, Is<Inventory> auto& v) {
  io(v.taken, v.directories, v.files, v.hidden);
}
void Fields(auto& io, Is<Manifest> auto& v) {
  io(v.root, v.bounds, v.untrusted, v.lands, v.checkouts, v.inventory, v.moved);
}

Status SaveManifest(const Manifest& manifest, const Store& store) {
  Packer writer(kManifestFormat);
  writer(manifest);
  return ReplaceFile(store.manifest(), writer.bytes());
}

Result<std::optional<Manifest>> LoadManifest(const Store& store) {
  const auto bytes = ReadFile(store.manifest(), std::numeric_limits<std::size_t>::max());
  if (!bytes && bytes.error().code == ENOENT) return std::nullopt;
  if (!bytes) return Failure(bytes.error());
  Manifest manifest;
  Unpacker reader(*bytes, kManifestFormat);
  reader(manifest);
  if (!reader.whole()) return Fail("{} is damaged, or from another version", store.manifest());
  return manifest;
}

}  // namespace cordon::worktree
