// The files of a git directory that Cordon reads for itself.
#include <algorithm>

#include "fuzz/targets/targets.h"
#include "worktree/config_filter.h"
#include "worktree/index.h"
#include "worktree/refs.h"

namespace cordon::fuzz {

void GitConfig(std::string_view input) {
  worktree::IsInertConfig(input);
  const auto settings = worktree::ParseConfig(input);
  if (!settings) return;
  const worktree::Config config{.settings = *settings};
  for (const auto& kept :
       {worktree::UserSettingsForWorker(config), worktree::RepositorySettingsForWorker(config)}) {
    Require(worktree::ParseConfig(worktree::FormatConfig(kept)) == kept,
            "no value can add a setting");
  }
}

void GitIndex(std::string_view input) {
  for (const std::size_t id_size : {20, 32}) {
    const Result<worktree::Index> index = worktree::ParseIndex(input, id_size);
    if (!index) continue;
    const std::string text = worktree::FormatIndex(*index, id_size);
    Require(worktree::SameContent(*index, worktree::ParseIndex(text, id_size).value()),
            "an index is written as it was read");
  }
}

void GitRefs(std::string_view input) {
  worktree::Refs refs = worktree::ParsePackedRefs(input);
  Require(worktree::ParsePackedRefs(worktree::FormatPackedRefs(refs)) == refs,
          "refs are written as they were read");
  for (const auto& ref : refs) {
    Require(ref.first.find("..") == std::string::npos, "a ref's name stays below refs/");
  }
  const std::string object = worktree::Resolve(refs, FirstLine(input).first);
  Require(object.empty() || worktree::IsObjectId(object), "a ref leads to an object or to nothing");
}

}  // namespace cordon::fuzz
