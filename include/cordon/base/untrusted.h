#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cordon/base/environment.h"

// Programs that Cordon starts outside the sandbox must not be a worker's to change. An activated
// virtual environment, or `npm run`, puts a worker's files first on PATH.
namespace cordon {

// Where a worker, of this run or of another in the repository, can leave a file: the worktree, its
// relatives and the profile's write grants. Makes no system call: links are resolved on use.
std::vector<Path> UntrustedPlaces(const Path& worktree, std::span<const Path> relatives,
                                  std::span<const std::string> write_grants,
                                  const Environment& environment);

// The symbolic links that the kernel follows on its way to an absolute path.
std::vector<Path> LinksOnTheWay(const Path& path);

// Whether a worker could change what an absolute path names. Every step counts, because a link that
// a worker can replace may lead out again.
bool IsUntrusted(const Path& path, std::span<const Path> places);

// With no untrusted entry in PATH, PYTHONPATH or any other variable, and no relative one in PATH.
Environment TrustedEnvironment(const Environment& environment, std::span<const Path> places);

// The system's own copy of a program that Cordon itself depends on, or else the one on PATH.
Result<Path> FindSystemProgram(std::string_view name, const Environment& environment,
                               std::span<const Path> places);

struct Invocation {
  Path program;
  std::vector<std::string> arguments;
  Environment environment;

  std::vector<std::string> Argv() const;
};

// How to start a command of the profile's. Refuses an untrusted program or argument.
Result<Invocation> PlanInvocation(std::span<const std::string> command,
                                  const Environment& environment, std::span<const Path> places);

}  // namespace cordon
