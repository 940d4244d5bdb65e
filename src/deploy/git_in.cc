#include "git_in.h"

#include <utility>

#include "cordon/base/links.h"
#include "cordon/base/subprocess.h"
#include "cordon/base/text.h"
#include "cordon/base/untrusted.h"
#include "cordon/worktree/worktree.h"

namespace cordon::deploy {

Result<std::string> GitIn::Run(std::vector<std::string> arguments, std::string_view input,
                               int output_fd) const {
  const std::string verb = arguments.front();
  arguments.insert(arguments.begin(), CORDON_TRY(FindSystemProgram("git", environment, untrusted)));
  Finished finished = CORDON_TRY(RunSubprocess({.argv = std::move(arguments),
                                                .environment = environment,
                                                .directory = directory,
                                                .input = input,
                                                .output_fd = output_fd,
                                                .patience = patience}));
  if (finished.exit_code != 0) return Fail("git {} failed: {}", verb, Trim(finished.err));
  if (finished.out.ends_with('\n')) finished.out.pop_back();
  return std::move(finished.out);
}

Environment AnonymousGit(Environment environment) {
  environment["GIT_CONFIG_NOSYSTEM"] = "1";
  environment["GIT_CONFIG_GLOBAL"] = "/dev/null";
  for (const std::string role : {"GIT_AUTHOR", "GIT_COMMITTER"}) {
    environment[role + "_NAME"] = "Cordon";
    environment[role + "_EMAIL"] = "cordon@cordon.invalid";
  }
  return environment;
}

Result<GitIn> UsersGit(const Path& directory, const Environment& environment) {
  const worktree::Worktree tree = CORDON_TRY(worktree::Discover(CORDON_TRY(Canonical(directory))));
  if (!tree.repository) return Fail("{} is not in a git repository", tree.root);
  std::vector<Path> untrusted =
      UntrustedPlaces(tree.root, worktree::Relatives(tree), {}, environment);
  return GitIn{tree.root, TrustedEnvironment(environment, untrusted), std::move(untrusted)};
}

}  // namespace cordon::deploy
