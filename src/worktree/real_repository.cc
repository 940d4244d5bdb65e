#include "real_repository.h"

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <thread>

#include "discover.h"

namespace cordon::worktree {
namespace {

// For `git update-ref -z --stdin`. An empty `expected` accepts any present value.
std::string UpdateCommand(std::string_view ref, std::string_view value, std::string_view expected) {
  return fmt::format("update {1}{0}{2}{0}{3}{0}", '\0', ref, value, expected);
}

// An editor's `git status` takes this lock now and then, for a moment.
Result<Fd> LockIndex(int git_directory) {
  constexpr auto kPause = std::chrono::milliseconds(25);
  constexpr int kAttempts = 200;
  for (int attempt = 1;; ++attempt) {
    auto lock = OpenAt(git_directory, "index.lock", O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (lock || lock.error().code != EEXIST || attempt == kAttempts) return lock;
    std::this_thread::sleep_for(kPause);
  }
}

// Git compares the content of a file that is no older than the index, whatever its stat data says.
// Keeping the index's time keeps that test as strict as it was.
Status CommitIndex(int git_directory, const Fd& lock, const std::string& text) {
  CORDON_TRY(WriteAll(lock.get(), text));
  if (struct stat old{}; ::fstatat(git_directory, "index", &old, 0) == 0) {
    const timespec times[] = {old.st_atim, old.st_mtim};
    ::futimens(lock.get(), times);
    ::fchmod(lock.get(), old.st_mode & ACCESSPERMS);
  }
  CORDON_TRY(HandOver(git_directory, "index.lock"));
  if (::fsync(lock.get()) != 0 ||
      ::renameat(git_directory, "index.lock", git_directory, "index") != 0) {
    return FailErrno("cannot replace the index");
  }
  return {};
}

}  // namespace

Result<RealRepository> RealRepository::At(const Manifest& manifest, std::size_t number,
                                          const Environment& environment) {
  const Checkout& checkout = manifest.checkouts[number];
  const Fd directory = CORDON_TRY(Open(checkout.git_directory, O_PATH | O_DIRECTORY));
  if (StampOf(directory.get()).inode != checkout.inode) {
    return Fail("{} was replaced during the run", checkout.git_directory);
  }
  return RealRepository(checkout,
                        Git::Sealed(checkout.git_directory, environment, manifest.untrusted)
                            .As(OtherOwnerOf(checkout.common_directory)));
}

Result<RealState> RealRepository::Read() const {
  Tree own = CORDON_TRY(Tree::At(checkout_->git_directory));
  return RealState{.refs = CORDON_TRY(ReadRealRefs(*checkout_)), .head = ReadRefFile(own, "HEAD")};
}

Result<RealState> RealRepository::ReadHead() const {
  Tree own = CORDON_TRY(Tree::At(checkout_->git_directory));
  Tree common = CORDON_TRY(Tree::At(checkout_->common_directory));
  RealState state{.head = ReadRefFile(own, "HEAD")};
  for (std::string name(TargetOf(state.head)); !name.empty() && !state.refs.contains(name);) {
    const std::string& value = state.refs[name] = CORDON_TRY(ReadRef(common, name));
    name = TargetOf(value);
  }
  return state;
}

std::set<std::string> RealRepository::ReadBusyBranches() const {
  std::set<std::string> busy;
  for (const Path& path : GitDirectoriesOf(checkout_->common_directory)) {
    auto directory = Tree::At(path);
    if (!directory || path == checkout_->git_directory) continue;
    const std::string head = ReadRefFile(*directory, "HEAD");
    busy.insert(IsObjectId(head) ? BranchBeingRebased(*directory) : std::string(TargetOf(head)));
  }
  return busy;
}

Status RealRepository::UpdateRefs(const std::string& commands, const std::string& reason) const {
  if (commands.empty()) return {};
  CORDON_TRY(
      git_.Run({"update-ref", "--no-deref", "--create-reflog", "-m", reason, "-z", "--stdin"},
               {.input = commands}));
  return {};
}

Status RealRepository::Keep(const std::vector<Move>& moves, const std::string& reason) const {
  std::string commands;
  for (const Move& move : moves) {
    if (!move.kept_as.empty()) commands += UpdateCommand(move.kept_as, move.kept_commit, "");
  }
  return UpdateRefs(commands, reason);
}

Status RealRepository::MoveBranches(const std::vector<Move>& moves,
                                    const std::string& reason) const {
  std::string commands;
  for (const Move& move : moves) {
    if (move.ref == "HEAD") continue;
    const std::string absent(move.to.size(), '0');
    commands += UpdateCommand(move.ref, move.to, move.from.empty() ? absent : move.from);
  }
  return UpdateRefs(commands, reason);
}

Status RealRepository::MoveHead(const Move& move, const std::string& reason) const {
  if (IsObjectId(move.to)) {
    return UpdateRefs(UpdateCommand("HEAD", move.to, IsObjectId(move.from) ? move.from : ""),
                      reason);
  }
  CORDON_TRY(git_.Run({"symbolic-ref", "-m", reason, "HEAD", std::string(TargetOf(move.to))}));
  return {};
}

Status RealRepository::EditIndex(const IndexEdit& edit) const {
  constexpr int kAttempts = 10;
  Tree tree = CORDON_TRY(Tree::At(checkout_->git_directory));
  const Fd directory = CORDON_TRY(tree.OpenDirectory(""));
  // The lock is held only to swap the file in, so that a crash is most unlikely to leave it behind.
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const std::optional<Stamp> before = tree.Stat("index");
    const std::string old = before ? CORDON_TRY(tree.Read("index", kMaxIndexSize)) : "";
    const auto text = CORDON_TRY(edit(old));
    if (!text) return {};
    const auto lock = LockIndex(directory.get());
    if (!lock) {
      return FailCode(lock.error().code, fmt::format("cannot lock {}/index.lock", tree.path()));
    }
    const bool current = tree.Stat("index") == before;
    const Status committed = current ? CommitIndex(directory.get(), *lock, *text) : Status();
    if (!current || !committed) ::unlinkat(directory.get(), "index.lock", 0);
    if (current) return committed;
  }
  return Fail("the index in {} keeps changing", tree.path());
}

Status RealRepository::Conclude(const std::vector<std::string>& names) const {
  for (const std::string& name : names) {
    const Path path = checkout_->git_directory / name;
    if (::unlink(path.c_str()) != 0) CORDON_TRY(RemoveTree(path));
  }
  return {};
}

}  // namespace cordon::worktree
