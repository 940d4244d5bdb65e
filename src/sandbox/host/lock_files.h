#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/file.h"

// The packages that a lock file pins. It is untrusted, so whatever is not plainly a name or a
// digest is skipped.
namespace cordon::sandbox::host {

// Where npm keeps each of them, below its cache directory.
std::vector<Path> NpmArchives(std::string_view package_lock);

struct Crate {
  std::string checksum;
  Path archive;      // below a registry's directory of archives
  Path index_entry;  // below a registry's index
};
std::vector<Crate> Crates(std::string_view cargo_lock);

}  // namespace cordon::sandbox::host
