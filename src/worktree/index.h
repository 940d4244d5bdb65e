#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/result.h"

// Git's index file, as gitformat-index(5) describes it.
namespace cordon::worktree {

inline constexpr std::size_t kMaxIndexSize = std::size_t{1} << 30;

inline constexpr std::uint32_t kGitlinkMode = 0160000;

// What a path holds in a commit or an index. The default stands for nothing.
struct Version {
  std::uint32_t mode = 0;
  std::string id;

  auto operator<=>(const Version&) const = default;
};

// The mode that starts `text`, as git prints it.
std::uint32_t ModeOf(std::string_view text);

struct IndexEntry {
  std::string path;
  int stage = 0;
  Version version;
  bool assume_unchanged = false;
  bool skip_worktree = false;
  bool intent_to_add = false;
  // The entry's stat data and object id as they stand in the file's text.
  std::string_view stored;
};

struct Index {
  std::vector<IndexEntry> entries;
  // A split or sparse index lacks entries that only git can supply.
  bool partial = false;
};

// Versions 2 to 4. Empty text is an empty index. `id_size` is in bytes.
Result<Index> ParseIndex(std::string_view text, std::size_t id_size);

// Version 3, with no extensions. The text that the entries came from must still exist.
std::string FormatIndex(const Index& index, std::size_t id_size);

// Whether the two stage the same content.
bool SameContent(const Index& a, const Index& b);

}  // namespace cordon::worktree
