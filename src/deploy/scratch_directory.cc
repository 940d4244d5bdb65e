#include "scratch_directory.h"

#include <cstdlib>
#include <string>

namespace cordon::deploy {

Result<ScratchDirectory> ScratchDirectory::Make(const Environment& environment) {
  const std::string_view named = Lookup(environment, "TMPDIR");
  const Path parent = named.starts_with('/') ? named : "/tmp";
  std::string path = parent / "cordon-XXXXXX";
  if (::mkdtemp(path.data()) == nullptr) {
    return FailErrno("TMPDIR must name a writable directory; cannot make one in {}", parent);
  }
  return ScratchDirectory(path);
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

}  // namespace cordon::deploy
