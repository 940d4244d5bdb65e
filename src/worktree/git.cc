#include "git.h"

#include <grp.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "cordon/base/text.h"
#include "cordon/base/untrusted.h"

namespace cordon::worktree {
namespace {

constexpr std::size_t kMaxComplaint = 500;

// A few kilobytes of objects can describe billions of files. Each limit is far above real use.
bool LimitResources(std::chrono::seconds patience, rlim_t most_written) {
  constexpr rlim_t kMemory = rlim_t{2} << 30;
  for (const auto& [resource, most] :
       {std::pair(RLIMIT_DATA, kMemory), std::pair(RLIMIT_FSIZE, most_written),
        std::pair(RLIMIT_CORE, rlim_t{0})}) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    limit.rlim_cur = std::min(limit.rlim_cur, most);
    if (::setrlimit(resource, &limit) != 0) return false;
  }
  // An alarm survives exec, and unlike a limit on processor time it also ends a wait.
  ::alarm(static_cast<unsigned>(patience.count()));
  return true;
}

bool Become(const Account& account) {
  return ::setgroups(0, nullptr) == 0 && ::setgid(account.gid) == 0 && ::setuid(account.uid) == 0;
}

}  // namespace

std::optional<Account> OtherOwnerOf(const Path& path) {
  struct stat status{};
  if (::geteuid() != 0 || ::stat(path.c_str(), &status) != 0 || status.st_uid == 0) return {};
  return Account{status.st_uid, status.st_gid};
}

Git::Git(Path directory, const Environment& environment, const std::vector<Path>& untrusted)
    : program_(FindSystemProgram("git", environment, untrusted)),
      directory_(std::move(directory)),
      environment_(TrustedEnvironment(environment, untrusted)) {
  for (const std::string role : {"GIT_AUTHOR", "GIT_COMMITTER"}) {
    environment_[role + "_NAME"] = "Cordon";
    environment_[role + "_EMAIL"] = "cordon@cordon.invalid";
  }
}

Git Git::ForUser(const Path& root, const Environment& environment,
                 const std::vector<Path>& untrusted) {
  Git git(root, environment, untrusted);
  // Cordon may have been started by a hook or an alias, for which git sets these.
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR",
                           "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"}) {
    git.environment_.erase(name);
  }
  return git;
}

Git Git::Sealed(const Path& git_directory, const Environment& environment,
                const std::vector<Path>& untrusted) {
  Git git(git_directory, {{"PATH", std::string(Lookup(environment, "PATH"))}}, untrusted);
  git.environment_.insert({{"GIT_DIR", git_directory},
                           {"GIT_WORK_TREE", git_directory},
                           {"GIT_CONFIG_NOSYSTEM", "1"},
                           {"GIT_NO_REPLACE_OBJECTS", "1"},
                           {"GIT_NO_LAZY_FETCH", "1"},
                           {"GIT_ALLOW_PROTOCOL", "none"},
                           {"GIT_LITERAL_PATHSPECS", "1"}});
  return git.Within(std::chrono::minutes(10));
}

Git Git::In(const Path& directory) const {
  Git git = *this;
  git.directory_ = directory;
  return git;
}

Git Git::With(const std::string& variable, const std::string& value) const {
  Git git = *this;
  git.environment_[variable] = value;
  return git;
}

Git Git::Within(std::chrono::seconds patience) const {
  Git git = *this;
  git.patience_ = patience;
  return git;
}

Git Git::As(const std::optional<Account>& account) const {
  Git git = *this;
  git.account_ = account;
  if (account) {
    // Git gives up on a configuration file that it may not read, as root's are.
    for (const char* name : {"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL"}) {
      git.environment_.erase(name);
    }
  }
  return git;
}

Result<std::string> Git::Run(const std::vector<std::string>& arguments,
                             const Streams& streams) const {
  Subprocess subprocess{.argv = {CORDON_TRY(Result<Path>(program_))},
                        .environment = environment_,
                        .directory = directory_,
                        .input = streams.input,
                        .input_fd = streams.input_fd,
                        .output_fd = streams.output_fd};
  // What lands must be on disk before the worker's copy is removed.
  for (const char* setting :
       {"core.hooksPath=/dev/null", "core.fsmonitor=false", "gc.auto=0", "maintenance.auto=false",
        "core.filesRefLockTimeout=3000", "core.packedRefsTimeout=3000",
        "core.fsync=objects,reference", "core.fsyncMethod=batch"}) {
    subprocess.argv.insert(subprocess.argv.end(), {"-c", setting});
  }
  subprocess.argv.insert(subprocess.argv.end(), arguments.begin(), arguments.end());
  subprocess.before_exec = [&] {
    // Output is gathered in memory. Only a command that handles a pack has cause to write more.
    const bool bulk = streams.input_fd >= 0 || streams.output_fd >= 0;
    return (!patience_ ||
            LimitResources(*patience_, bulk ? rlim_t{16} << 30 : rlim_t{256} << 20)) &&
           (!account_ || Become(*account_));
  };
  Finished finished = CORDON_TRY(RunSubprocess(subprocess));
  if (finished.exit_code == 0) return std::move(finished.out);
  return Fail("git {} failed with status {}: {}", arguments.front(), finished.exit_code,
              Abbreviate(Trim(finished.err), kMaxComplaint));
}

Result<std::string> Git::Run(const std::vector<std::string>& arguments) const {
  return Run(arguments, {});
}

Result<std::string> Git::Line(const std::vector<std::string>& arguments) const {
  return std::string(Trim(CORDON_TRY(Run(arguments))));
}

std::vector<std::string_view> RecordsOf(std::string_view output, char terminator) {
  std::vector<std::string_view> records = Split(output, terminator);
  records.pop_back();
  return records;
}

}  // namespace cordon::worktree
