#pragma once

#include <string_view>
#include <vector>

#include "config.h"

// Which settings may cross the sandbox's boundary. Both directions go by lists of what is known to
// be safe, since git and its helpers keep gaining keys that hold secrets or name programs.
namespace cordon::worktree {

// What shapes commits and checkouts, with no credentials. Signing is left out, and so is off.
std::vector<Setting> UserSettingsForWorker(const Config& user);
// The same, and the repository's format, remotes, branches and submodules.
std::vector<Setting> RepositorySettingsForWorker(const Config& local);

// Whether a configuration file that a worker wrote can make git run nothing and write nowhere else.
bool IsInertConfig(std::string_view text);

}  // namespace cordon::worktree
