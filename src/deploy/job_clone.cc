#include "job_clone.h"

#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <thread>
#include <utility>

#include "cordon/base/text.h"

namespace cordon::deploy {
namespace {

constexpr int kPushAttempts = 4;

// Nothing of the credentials goes into the clone, whose configuration the worker can read.
Environment WithCredentials(Environment environment, const JobRequest& request) {
  std::vector<std::pair<std::string, std::string>> settings = {
      {"http.lowSpeedLimit", "1"}, {"http.lowSpeedTime", "60"}, {"gc.auto", "0"}};
  const auto file = [&](const char* name) { return request.credentials / name; };
  const auto quoted = [&](const char* name) { return ShellQuote(file(name).native()); };
  const auto given = [&](const char* name) {
    return !request.credentials.empty() && ::access(file(name).c_str(), F_OK) == 0;
  };
  if (given("password")) {
    // For this URL alone, and not for one that it redirects to.
    settings.emplace_back(
        fmt::format("credential.{}.helper", request.repository),
        fmt::format(
            R"sh(!printf 'username=%s\npassword=%s\n' "$(cat {} || echo git)" "$(cat {})"; :)sh",
            quoted("username"), quoted("password")));
  }
  if (given("ssh-privatekey")) {
    settings.emplace_back(
        "core.sshCommand",
        fmt::format("ssh -o BatchMode=yes -o ServerAliveInterval=20 -o StrictHostKeyChecking=yes "
                    "-o UserKnownHostsFile={} -o IdentitiesOnly=yes -i {}",
                    quoted("known_hosts"), quoted("ssh-privatekey")));
  }
  environment["GIT_TERMINAL_PROMPT"] = "0";
  environment["GIT_CONFIG_COUNT"] = std::to_string(settings.size());
  for (std::size_t i = 0; i < settings.size(); ++i) {
    environment[fmt::format("GIT_CONFIG_KEY_{}", i)] = settings[i].first;
    environment[fmt::format("GIT_CONFIG_VALUE_{}", i)] = settings[i].second;
  }
  return environment;
}

// Git gives up altogether on a FIFO, and on a path that leads through a link.
bool CanBeStaged(const Path& path) {
  std::error_code absent;
  const std::filesystem::file_status status = std::filesystem::symlink_status(path, absent);
  return std::filesystem::exists(status) && !std::filesystem::is_other(status) &&
         std::filesystem::canonical(path.parent_path(), absent) == path.parent_path();
}

}  // namespace

Result<JobClone> JobClone::Make(const JobRequest& request, std::string task) {
  CORDON_TRY(CheckRepository(request.repository));
  const GitIn git{request.directory / "repository",
                  WithCredentials(AnonymousGit(request.environment), request)};
  if (::mkdir(git.directory.c_str(), 0700) != 0) {
    return FailErrno("a job needs an empty directory to work in; cannot make {}", git.directory);
  }
  CORDON_TRY(git.Run({"init", "--initial-branch=unborn"}));
  CORDON_TRY(git.Run({"remote", "add", "origin", request.repository}));
  // An image has no identity of a person's, and a worker's commits need one.
  CORDON_TRY(git.Run({"config", "user.name", git.environment.at("GIT_AUTHOR_NAME")}));
  CORDON_TRY(git.Run({"config", "user.email", git.environment.at("GIT_AUTHOR_EMAIL")}));
  return JobClone(git, std::move(task));
}

Result<std::optional<Stamp>> JobClone::FindRecord() const {
  const auto refs = CORDON_TRY(ListRemote(git_, "origin", {Ref(kRecordRef), Branch()}));
  if (refs.contains(Ref(kRecordRef))) {
    CORDON_TRY(git_.Run({"fetch", "--no-tags", "origin", Ref(kRecordRef)}));
    return CORDON_TRY(StampOf(git_, "FETCH_HEAD"));
  }
  if (!refs.contains(Branch())) return std::nullopt;
  return Fail("the remote has the branch {} already; delete it, or rename the task",
              profile::BranchOfTask(task_));
}

std::string JobClone::Remedy() const {
  return fmt::format("to run it afresh, rename it, or `git push origin :{} :{}`", Ref(kRecordRef),
                     Branch());
}

Result<Path> JobClone::CheckOut(const std::string& base) const {
  CORDON_TRY(git_.Run({"fetch", "origin", "+refs/heads/*:refs/remotes/origin/*",
                       "^refs/heads/" + profile::BranchOfTask("*")}));
  if (const auto fetched = git_.Run({"fetch", "--", "origin", base}); !fetched) {
    return Fail("the remote does not give {}; push it first: {}", base, fetched.error().message);
  }
  CORDON_TRY(git_.Run({"worktree", "add", "--no-track", "-b", profile::BranchOfTask(task_),
                       Worktree(), "FETCH_HEAD"}));
  return Worktree();
}

Status JobClone::Claim(const Stamp& stamp) {
  // The run's id makes this commit unlike any other Job's, and it has no parent. So the push can
  // make the ref, but neither finds it up to date nor moves it.
  record_ = CORDON_TRY(
      git_.Run({"commit-tree", "-m", stamp.Subject(), CORDON_TRY(git_.Run({"mktree"}))}));
  const Status pushed = Push({record_ + ":" + Ref(kRecordRef)});
  if (pushed) return {};
  return Fail("cannot claim the task {}, so it was not started: {}", task_, pushed.error().message);
}

Status JobClone::Release() const {
  return Push(
      {fmt::format("--force-with-lease={}:{}", Ref(kRecordRef), record_), ":" + Ref(kRecordRef)});
}

Status JobClone::PushBranch() const {
  return Push({Branch() + ":" + Branch()});
}

Status JobClone::PushRecord(const Stamp& stamp, const Path& journal) {
  const std::string blob = CORDON_TRY(git_.Run({"hash-object", "-w", "--no-filters", journal}));
  const std::string tree =
      CORDON_TRY(git_.Run({"mktree"}, fmt::format("100644 blob {}\t{}\n", blob, kJournalEntry)));
  record_ = CORDON_TRY(git_.Run({"commit-tree", "-p", record_, "-m", stamp.Subject(), tree}));
  return Push({record_ + ":" + Ref(kRecordRef)});
}

Status JobClone::PushOtherWork(const std::string& run, bool swept) const {
  // Forced, over what an earlier run of the task left before its record was deleted.
  Status commits = Push({"+refs/heads/*:" + Ref("/heads/*"),
                         fmt::format("+refs/cordon/{}/*:{}", run, Ref("/kept/*"))});
  if (const auto leftovers = swept ? CORDON_TRY(CommitLeftovers()) : std::nullopt) {
    CORDON_TRY(Push({fmt::format("+{}:{}", *leftovers, Ref("/uncommitted"))}));
  }
  return commits;
}

// Each is the same when it is repeated, so a lost reply does no harm.
Status JobClone::Push(const std::vector<std::string>& arguments) const {
  std::vector<std::string> command = {"push", "origin"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  for (int attempt = 1;; ++attempt) {
    const Result<std::string> pushed = git_.Run(command);
    if (pushed) return {};
    if (attempt == kPushAttempts) return Failure(pushed.error());
    std::this_thread::sleep_for(std::chrono::seconds(attempt - 1));
  }
}

// Git is told where everything is, and unlike `git add` these commands start nothing in a nested
// repository.
Result<std::optional<std::string>> JobClone::CommitLeftovers() const {
  GitIn git{Worktree(), git_.environment};
  git.environment["GIT_DIR"] = git_.directory / ".git";
  git.environment["GIT_WORK_TREE"] = Worktree();
  git.environment["GIT_INDEX_FILE"] = git_.directory / ".git/leftovers";
  CORDON_TRY(git.Run({"read-tree", Branch()}));
  const std::string committed = CORDON_TRY(git.Run({"write-tree"}));
  std::string present;
  std::string gone;
  const std::string tracked = CORDON_TRY(git.Run({"ls-files", "-z"}));
  for (const std::string_view path : Split(tracked, '\0')) {
    if (!path.empty()) (CanBeStaged(Worktree() / path) ? present : gone).append(path) += '\0';
  }
  CORDON_TRY(git.Run({"update-index", "--force-remove", "-z", "--stdin"}, gone));
  const std::vector<std::string> stage = {"update-index", "--add", "--remove", "-z", "--stdin"};
  CORDON_TRY(git.Run(stage, present));
  CORDON_TRY(
      git.Run(stage, CORDON_TRY(git.Run({"ls-files", "-z", "--others", "--exclude-standard"}))));
  const std::string tree = CORDON_TRY(git.Run({"write-tree"}));
  if (tree == committed) return std::nullopt;
  return CORDON_TRY(
      git.Run({"commit-tree", "-p", Branch(), "-m", "What the worker left uncommitted", tree}));
}

std::string JobClone::Ref(std::string_view suffix) const {
  return fmt::format("{}{}{}", kJobRefs, task_, suffix);
}

std::string JobClone::Branch() const {
  return "refs/heads/" + profile::BranchOfTask(task_);
}

}  // namespace cordon::deploy
