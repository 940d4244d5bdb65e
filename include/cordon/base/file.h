#pragma once

#include <fcntl.h>

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include <fmt/format.h>

#include "cordon/base/fd.h"
#include "cordon/base/result.h"

namespace cordon {

using Path = std::filesystem::path;

// Descriptors opened here are close-on-exec.
Result<Fd> Open(const Path& path, int flags, mode_t mode = 0);
Result<Fd> OpenAt(int directory, const Path& path, int flags, mode_t mode = 0);
// For trees that a worker can write: follows no symbolic link and never leaves `directory`.
Result<Fd> OpenBeneath(int directory, const Path& path, int flags, mode_t mode = 0);

// Both fail with EFBIG on more than `limit` bytes.
Result<std::string> ReadAll(int fd, std::size_t limit);
Result<std::string> ReadFile(const Path& path, std::size_t limit);

Status WriteAll(int fd, std::string_view data);
Status WriteFile(const Path& path, std::string_view data, mode_t mode = 0600);
// Readers see the old content or the new, never a mixture. Does not sync.
Status ReplaceFile(const Path& path, std::string_view data, mode_t mode = 0600);

// A file with no name, to be read from its start.
Result<Fd> MemoryFile(std::string_view content = {});

// Like `mkdir -p`, with `mode` for every directory it makes.
Status MakeDirectories(const Path& path, mode_t mode = 0700);

// Whether `path` is `ancestor` or lies below it, by whole components. Both must be normal.
bool IsWithin(const Path& path, const Path& ancestor);

}  // namespace cordon

template <>
struct fmt::formatter<cordon::Path> : fmt::formatter<fmt::string_view> {
  template <typename Context>
  auto format(const cordon::Path& path, Context& context) const {
    return fmt::formatter<fmt::string_view>::format(path.native(), context);
  }
};
