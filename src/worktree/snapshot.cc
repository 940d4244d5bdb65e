#include "snapshot.h"

#include <ranges>

#include "cordon/base/text.h"
#include "discover.h"

namespace cordon::worktree {

Result<Checkout> DescribeCheckout(const Repository& repository, const Config& local) {
  const Fd directory = CORDON_TRY(Open(repository.git_directory, O_PATH));
  auto objects = CORDON_TRY(ObjectDirectories(repository));
  Checkout checkout{.git_directory = repository.git_directory,
                    .common_directory = repository.common_directory,
                    .inode = StampOf(directory.get()).inode,
                    .object_directories = std::move(objects),
                    .id_size = local.Get("extensions", "objectformat") == "sha256" ? 32U : 20U,
                    .partial_clone = !local.Get("extensions", "partialclone").empty(),
                    .sparse = local.IsTrue("core", "sparsecheckout")};
  for (const Setting& setting : local.settings) {
    if (setting.Shape() == "remote.*.url") checkout.remotes.push_back(setting.subsection);
    if (setting.Shape() == "remote.*.promisor") checkout.partial_clone = true;
  }
  return checkout;
}

Result<Refs> ReadRealRefs(const Checkout& checkout) {
  Tree common = CORDON_TRY(Tree::At(checkout.common_directory));
  Refs refs = CORDON_TRY(ReadRefs(common));
  if (checkout.git_directory != checkout.common_directory) {
    std::erase_if(refs, [](const auto& ref) {
      return ref.first.starts_with("refs/bisect/") || ref.first.starts_with("refs/worktree/") ||
             ref.first.starts_with("refs/rewritten/");
    });
    Tree own = CORDON_TRY(Tree::At(checkout.git_directory));
    refs.merge(CORDON_TRY(ReadRefs(own)));
  }
  return refs;
}

Refs LaunchRefs(const Checkout& checkout) {
  Refs refs = ParsePackedRefs(checkout.packed_refs);
  refs.insert(checkout.symbolic_refs.begin(), checkout.symbolic_refs.end());
  return refs;
}

std::vector<LooseEnd> ReadLooseEnds(Tree& git_directory) {
  constexpr std::size_t kMaxLogSize = 16 << 20;
  std::vector<LooseEnd> ends;
  const auto add = [&](std::string_view kind, std::string_view id) {
    if (!IsObjectId(id)) return;
    ends.push_back({fmt::format("{}-{}", kind, ends.size()), std::string(id),
                    kind == "stash" ? LooseEnd::Kind::kStash : LooseEnd::Kind::kUnfinished});
  };
  const std::string log = git_directory.Read("logs/refs/stash", kMaxLogSize).value_or("");
  const std::vector<std::string_view> lines = Split(log, '\n');
  for (const std::string_view line : std::views::reverse(lines)) {
    // A line starts with the old id and the new one.
    const std::size_t size = line.find(' ');
    if (size != std::string_view::npos) add("stash", line.substr(size + 1, size));
  }
  for (const char* file : {"rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"}) {
    add("stash", ReadRefFile(git_directory, file));
  }
  add("merge", ReadRefFile(git_directory, "MERGE_HEAD"));
  for (const auto& entry :
       git_directory.List("worktrees").value_or(std::vector<DirectoryEntry>())) {
    add("worktree", ReadRefFile(git_directory, "worktrees/" + entry.name + "/HEAD"));
  }
  return ends;
}

bool IsOperationState(std::string_view name) {
  return name.starts_with("MERGE_") || name == "rebase-merge" || name == "rebase-apply" ||
         name == "sequencer" || name == "REBASE_HEAD" || name == "CHERRY_PICK_HEAD" ||
         name == "REVERT_HEAD" || name == "SQUASH_MSG";
}

std::string BranchBeingRebased(Tree& git_directory) {
  for (const char* file : {"rebase-merge/head-name", "rebase-apply/head-name"}) {
    const std::string name(Trim(git_directory.Read(file, 4096).value_or("")));
    if (IsRefName(name) && name.starts_with(kBranchPrefix)) return name;
  }
  return "";
}

}  // namespace cordon::worktree
