#include "job_remote.h"

#include "cordon/base/sha256.h"
#include "cordon/base/text.h"

namespace cordon::deploy {

std::string Stamp::Subject() const {
  return fmt::format("{} {} {}", state, run, work);
}

std::string WorkOf(const profile::BatchTask& task) {
  return Sha256Hex(Dump(Json::array({task.prompt, task.command})));
}

Result<Stamp> StampOf(const GitIn& git, const std::string& commit) {
  const std::string subject =
      CORDON_TRY(git.Run({"log", "-1", "--no-show-signature", "--format=%s", commit, "--"}));
  const std::vector<std::string_view> words = Split(subject, ' ');
  if (words.size() != 3) return Fail("{} is not a record that Cordon made", commit);
  return Stamp{std::string(words[0]), std::string(words[1]), std::string(words[2])};
}

Result<std::map<std::string, std::string>> ListRemote(const GitIn& git, const std::string& remote,
                                                      std::vector<std::string> patterns) {
  patterns.insert(patterns.begin(), {"ls-remote", remote});
  const std::string listing = CORDON_TRY(git.Run(std::move(patterns)));
  std::map<std::string, std::string> commits;
  for (const std::string_view line : Split(listing, '\n')) {
    const std::vector<std::string_view> fields = Split(line, '\t');
    if (fields.size() == 2) commits.emplace(fields[1], fields[0]);
  }
  return commits;
}

Status CheckRepository(std::string_view repository) {
  if (repository.empty() || repository.starts_with('-')) {
    return Fail("\"{}\" is not a repository's URL", repository);
  }
  const std::size_t scheme = repository.find("://");
  if (scheme == std::string_view::npos) return {};
  std::string_view authority = repository.substr(scheme + 3);
  authority = authority.substr(0, authority.find('/'));
  const std::size_t at = authority.rfind('@');
  // Over HTTP a user's name alone is commonly a token.
  if (at != std::string_view::npos &&
      (authority.find(':') < at || !repository.starts_with("ssh"))) {
    return Fail(
        "the repository's URL holds credentials, which the worker could read; give --repository "
        "without them, and put them in the Secret for git");
  }
  return {};
}

}  // namespace cordon::deploy
