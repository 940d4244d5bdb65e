#pragma once

#include <string>
#include <string_view>

#include "cordon/base/result.h"

// The ids that git would give content, with no conversion. `id_size` is in bytes.
namespace cordon::worktree::check {

std::string BlobId(std::string_view content, std::size_t id_size);
Result<std::string> BlobIdOfFile(int fd, std::size_t id_size);
// Of the pointer that Git LFS commits in the file's place.
Result<std::string> LfsPointerId(int fd, std::size_t id_size);

}  // namespace cordon::worktree::check
