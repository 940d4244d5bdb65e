#include "registration.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstdio>

#include "config.h"
#include "places.h"
#include "refs.h"
#include "tree.h"

namespace cordon::worktree {
namespace {

constexpr const char* kDraft = "cordon-new-worktree";

// A name that neither a directory nor another worktree's entry has.
std::string FreeName(const Repository& repository, std::string branch) {
  std::ranges::replace(branch, '/', '-');
  const auto taken = [&](const std::string& name) {
    struct stat status{};
    return ::lstat((WorktreesDirectoryOf(repository) / name).c_str(), &status) == 0 ||
           ::lstat((repository.common_directory / "worktrees" / name).c_str(), &status) == 0;
  };
  std::string name = branch;
  for (int n = 2; taken(name); ++n) name = fmt::format("{}-{}", branch, n);
  return name;
}

Status InheritSettings(const Repository& from, const Environment& environment, Tree& common) {
  const Config config = CORDON_TRY(LoadRepositoryConfig(from, environment));
  const std::string patterns =
      CORDON_TRY(ReadUserFile(from.git_directory / "info/sparse-checkout"));
  if (config.IsTrue("core", "sparsecheckout") && !patterns.empty()) {
    CORDON_TRY(common.Create(Below(kDraft, "info/sparse-checkout"), 0666, patterns));
  }
  if (!config.IsTrue("extensions", "worktreeconfig")) return {};
  std::vector<Setting> own =
      CORDON_TRY(ReadUserFile(from.git_directory / "config.worktree").and_then(ParseConfig));
  std::erase_if(own, [](const Setting& setting) {
    return setting.Shape() == "core.bare" || setting.Shape() == "core.worktree";
  });
  return common.Create(Below(kDraft, "config.worktree"), 0666, FormatConfig(own));
}

}  // namespace

Result<Path> Register(const Repository& from, const std::string& branch,
                      const Environment& environment) {
  const Fd turn = CORDON_TRY(TakeWorktreeTurn(from));
  const Path directory = WorktreesDirectoryOf(from);
  std::error_code error;
  if (std::filesystem::create_directory(directory, error)) {
    CORDON_TRY(HandOver(CORDON_TRY(Open(from.common_directory, O_PATH)).get(), directory));
  }
  if (error) return FailCode(error.value(), fmt::format("cannot make {}", directory));
  Tree worktrees = CORDON_TRY(Tree::At(directory));
  Tree common = CORDON_TRY(Tree::At(from.common_directory));
  const std::string name = FreeName(from, branch);
  const Path entry = common.path() / "worktrees" / name;
  Path root = directory / name;

  CORDON_TRY(RemoveTree(common.path() / kDraft));
  for (const auto& [file, line] : {std::pair<std::string, std::string>("commondir", "../.."),
                                   {"gitdir", root / ".git"},
                                   {"HEAD", fmt::format("ref: {}{}", kBranchPrefix, branch)}}) {
    CORDON_TRY(common.Create(Below(kDraft, file), 0666, line + '\n'));
  }
  CORDON_TRY(InheritSettings(from, environment, common));
  CORDON_TRY(worktrees.Create(Below(name, ".git"), 0666, fmt::format("gitdir: {}\n", entry)));
  CORDON_TRY(common.MakeDirectory("worktrees"));
  if (std::rename((common.path() / kDraft).c_str(), entry.c_str()) != 0) {
    return FailErrno("cannot make {}", entry);
  }
  return root;
}

}  // namespace cordon::worktree
