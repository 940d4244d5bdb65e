#pragma once

#include <string>
#include <string_view>

#include "cordon/profile/profile.h"
#include "support/files.h"

namespace cordon::harness {

// A shipped profile with `toml` laid over it.
inline Result<profile::Profile> ProfileOver(const std::string& shipped, std::string_view toml) {
  const test::TempDirectory directory;
  test::Put(directory / "over.toml", toml);
  return profile::Load({.names = {shipped, directory / "over.toml"}}, {});
}

}  // namespace cordon::harness
