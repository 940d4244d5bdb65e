#pragma once

#include "cordon/base/directory.h"
#include "cordon/base/environment.h"

namespace cordon::deploy {

inline Result<ScratchDirectory> MakeScratch(const Environment& environment) {
  const std::string_view named = Lookup(environment, "TMPDIR");
  Result<ScratchDirectory> made =
      ScratchDirectory::In(named.starts_with('/') ? named : "/tmp", "cordon");
  if (!made) made.error().message.insert(0, "TMPDIR must name a writable directory; ");
  return made;
}

}  // namespace cordon::deploy
