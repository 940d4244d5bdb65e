#pragma once

#include <utility>

#include "cordon/base/environment.h"
#include "cordon/base/file.h"

namespace cordon::deploy {

// A private directory in $TMPDIR, which goes with this object.
class ScratchDirectory {
 public:
  static Result<ScratchDirectory> Make(const Environment& environment);

  ScratchDirectory(ScratchDirectory&& other) noexcept : path_(std::exchange(other.path_, {})) {}
  ~ScratchDirectory();

  const Path& path() const { return path_; }

 private:
  explicit ScratchDirectory(Path path) : path_(std::move(path)) {}

  Path path_;
};

}  // namespace cordon::deploy
