#pragma once

#include <span>

#include "warden/call.h"

namespace cordon::sandbox::warden {

// Landlock has no say over a file's mode, owner, times and attributes, nor before ABI 3 over its
// size. The broker opens the file, and makes the change itself if that lies below one of
// `writable`.
Result<Reply> ServeMetadataCall(const Call& call, std::span<const Path> writable);

}  // namespace cordon::sandbox::warden
