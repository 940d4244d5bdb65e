#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/clock.h"
#include "cordon/base/environment.h"

namespace cordon::deploy {

// Git in a directory that no worker could write, with whatever configuration `environment` gives
// it.
struct GitIn {
  Path directory;
  Environment environment;
  // Where git itself may not come from.
  std::vector<Path> untrusted;
  // For each command.
  std::optional<Duration> patience;

  // The output without its final newline, unless it goes to `output_fd`. Any exit status but 0 is
  // an error that quotes git.
  Result<std::string> Run(std::vector<std::string> arguments, std::string_view input = {},
                          int output_fd = -1) const;
};

// For commits of Cordon's own, and with no configuration of the user's or the system's.
Environment AnonymousGit(Environment environment);

// The user's git in the repository that holds `directory`.
Result<GitIn> UsersGit(const Path& directory, const Environment& environment);

}  // namespace cordon::deploy
