#include "manifest.h"

#include <concepts>
#include <cstring>
#include <limits>

namespace cordon::worktree {
namespace {

// File names are not text and an inventory can be large, so the format is binary: numbers as eight
// bytes, and strings and lists after their lengths. It is read only on the machine that wrote it.
constexpr std::string_view kManifestFormat = "cordon worktree manifest 2\n";

template <typename T, typename Plain>
concept Is = std::same_as<std::remove_const_t<T>, Plain>;

// Each list of fields serves both for writing and for reading.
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

class ManifestWriter {
 public:
  void operator()(const auto&... values) { (Put(values), ...); }
  const std::string& bytes() const { return bytes_; }

 private:
  void Put(const std::string& text) {
    Put(text.size());
    bytes_ += text;
  }
  void Put(const Path& path) { Put(path.native()); }
  template <typename K, typename V>
  void Put(const std::pair<K, V>& pair) {
    (*this)(pair.first, pair.second);
  }
  template <typename T>
  void Put(const T& value) {
    if constexpr (std::integral<T>) {
      const auto number = static_cast<std::uint64_t>(value);
      bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
    } else if constexpr (requires { value.begin(); }) {
      Put(value.size());
      for (const auto& element : value) Put(element);
    } else {
      Fields(*this, value);
    }
  }

  std::string bytes_{kManifestFormat};
};

class ManifestReader {
 public:
  explicit ManifestReader(std::string_view bytes) : rest_(bytes) {
    damaged_ = Take(kManifestFormat.size()) != kManifestFormat;
  }

  void operator()(auto&... values) { (Get(values), ...); }
  bool whole() const { return !damaged_ && rest_.empty(); }

 private:
  std::string_view Take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    if (taken.size() < size) damaged_ = true;
    return taken;
  }
  std::uint64_t Number() {
    std::uint64_t number = 0;
    Take(sizeof number).copy(reinterpret_cast<char*>(&number), sizeof number);
    return number;
  }

  void Get(std::string& text) { text = Take(Number()); }
  void Get(Path& path) { path = Take(Number()); }
  template <typename T>
  void Get(std::vector<T>& list) {
    for (auto count = Number(); count > 0 && !damaged_; --count) Get(list.emplace_back());
  }
  template <typename V, typename Less>
  void Get(std::map<std::string, V, Less>& map) {
    for (auto count = Number(); count > 0 && !damaged_; --count) {
      Get(map.emplace_hint(map.end(), Take(Number()), V())->second);
    }
  }
  template <typename T>
  void Get(T& value) {
    if constexpr (std::integral<T>) {
      value = static_cast<T>(Number());
    } else {
      Fields(*this, value);
    }
  }

  std::string_view rest_;
  bool damaged_ = false;
};

}  // namespace

Status SaveManifest(const Manifest& manifest, const Store& store) {
  ManifestWriter writer;
  writer(manifest);
  return ReplaceFile(store.manifest(), writer.bytes());
}

Result<std::optional<Manifest>> LoadManifest(const Store& store) {
  const auto bytes = ReadFile(store.manifest(), std::numeric_limits<std::size_t>::max());
  if (!bytes && bytes.error().code == ENOENT) return std::nullopt;
  if (!bytes) return Failure(bytes.error());
  Manifest manifest;
  ManifestReader reader(*bytes);
  reader(manifest);
  if (!reader.whole()) return Fail("{} is damaged, or from another version", store.manifest());
  return manifest;
}

}  // namespace cordon::worktree
