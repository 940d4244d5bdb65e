#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/subprocess.h"

namespace cordon::worktree {

struct Account {
  uid_t uid = 0;
  gid_t gid = 0;
};

// Who should own what Cordon adds below `path`, when that is not Cordon's own user.
std::optional<Account> OtherOwnerOf(const Path& path);

// Runs git on the host, with hooks, the file system monitor and background upkeep off.
class Git {
 public:
  struct Streams {
    std::string_view input;
    int input_fd = -1;
    int output_fd = -1;
  };

  // With the user's own configuration and filters: for use before any worker has run. Neither this
  // nor the next takes a program from `untrusted`, the directories that a worker can write.
  static Git ForUser(const Path& root, const Environment& environment,
                     const std::vector<Path>& untrusted);
  // With no configuration but that in `git_directory`, no working files, no network, and limits on
  // time and memory: for use on what a worker made.
  static Git Sealed(const Path& git_directory, const Environment& environment,
                    const std::vector<Path>& untrusted);

  Git In(const Path& directory) const;
  Git With(const std::string& variable, const std::string& value) const;
  Git Within(std::chrono::seconds patience) const;
  Git As(const std::optional<Account>& account) const;

  // The output. Any exit status but 0 is an error that quotes git.
  Result<std::string> Run(const std::vector<std::string>& arguments, const Streams& streams) const;
  Result<std::string> Run(const std::vector<std::string>& arguments) const;
  // The same, without the final newline.
  Result<std::string> Line(const std::vector<std::string>& arguments) const;

 private:
  Git(Path directory, const Environment& environment, const std::vector<Path>& untrusted);

  Result<Path> program_;
  Path directory_;
  Environment environment_;
  std::optional<Account> account_;
  // Set for a git whose time and memory are limited.
  std::optional<std::chrono::seconds> patience_;
};

// The records of output in which each ends with `terminator`.
std::vector<std::string_view> RecordsOf(std::string_view output, char terminator);

}  // namespace cordon::worktree
