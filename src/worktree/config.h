#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/environment.h"
#include "cordon/worktree/worktree.h"

// Git's configuration files, read without starting git.
namespace cordon::worktree {

inline constexpr std::size_t kMaxConfigSize = 16 << 20;
// In memory, with all that is included. Each setting has a copy of its section's name, so a file's
// size does not bound theirs.
inline constexpr std::size_t kMaxSettingsSize = 64 << 20;

struct Setting {
  std::string section;  // lower case
  std::string subsection;
  std::string name;  // lower case
  std::string value;

  // "section.name", or "section.*.name" when there is a subsection.
  std::string Shape() const;
  std::string Key() const;
  auto operator<=>(const Setting&) const = default;
};

struct Config {
  std::vector<Setting> settings;
  // Every file that was read, or would have been had it existed.
  std::vector<Path> files;

  // The last value of a key that has no subsection; empty when there is none.
  std::string_view Get(std::string_view section, std::string_view name) const;
  bool IsTrue(std::string_view section, std::string_view name) const;
};

Result<std::vector<Setting>> ParseConfig(std::string_view text);
std::string FormatConfig(const std::vector<Setting>& settings);

// The repository's own files, with what they include.
Result<Config> LoadRepositoryConfig(const Repository& repository, const Environment& environment);
// The system's and the user's files. Conditional includes are judged for `repository`, whose own
// configuration is `local`.
Result<Config> LoadUserConfig(const std::optional<Repository>& repository, const Config& local,
                              const Environment& environment);

// $XDG_CONFIG_HOME/git.
Path UserConfigDirectory(const Environment& environment);
// A path-valued setting, with "~/" expanded and a relative path taken from `base`.
Path ExpandPath(std::string_view value, const Path& base, const Environment& environment);
// Follows links, as git does, but reads nothing but a regular file. Absent reads as empty.
Result<std::string> ReadUserFile(const Path& path);

}  // namespace cordon::worktree
