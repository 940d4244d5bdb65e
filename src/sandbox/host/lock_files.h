#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "cordon/base/file.h"

// The packages that a lock file pins. It is untrusted, so whatever is not plainly a name or a
// digest is skipped.
namespace cordon::sandbox::host {

// Where npm keeps each of them, below its cache directory.
std::set<Path> NpmArchives(std::string_view package_lock);

// One crate's archives, as a registry's directory names them, by their checksums.
using CrateVersions = std::map<std::string, Path>;
// By the path of each crate's entry in a registry's index.
std::map<Path, CrateVersions> Crates(std::string_view cargo_lock);

}  // namespace cordon::sandbox::host
