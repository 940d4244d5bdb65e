#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "git.h"
#include "index.h"
#include "manifest.h"

namespace cordon::worktree {

using ObjectIds = std::set<std::string>;
using TreeListing = std::map<std::string, Version>;

// What a path came to hold.
struct Edit {
  std::string path;
  Version version;
  std::string commit;  // set when it is one commit's
};
using Edits = std::vector<Edit>;

// A scratch repository of Cordon's own that borrows the real objects. Nothing that a worker made
// enters it but as a stream of content, from which git works out the ids afresh.
class Quarantine {
 public:
  static Result<Quarantine> Make(const Manifest& manifest, std::size_t number, const Store& store,
                                 const Environment& environment);

  const Git& git() const { return git_; }
  const Path& directory() const { return directory_; }
  const Checkout& checkout() const { return *checkout_; }

  // Takes the object files of a worker's git directory, as claims that Import will test.
  Status Stage(Tree& view) const;
  // Brings in `wanted` and all that it reaches short of `known`, checked for form and completeness.
  // Replaces whatever an earlier call brought.
  Status Import(const ObjectIds& wanted, const ObjectIds& known) const;
  // Passes what was imported on to another repository.
  Status Deliver(const Git& destination) const;

  // The commit that each id is or tags. Ids of other objects, or of none, are left out.
  Result<std::map<std::string, std::string>> CommitsOf(const ObjectIds& ids) const;
  // Those ids that name a commit, here or among the staged files.
  Result<ObjectIds> ClaimedCommits(const ObjectIds& ids) const;
  // Whether the repository has `known`, and none of the commits between those and `tips`, going by
  // the staged files. False if there are many, or if git cannot tell.
  bool AreAllNew(const ObjectIds& tips, const ObjectIds& known) const;
  // Each line is a commit, and may go on with what to take for its parents. With several, only
  // what differs from all of them counts. A rename is two edits.
  Result<Edits> Compare(std::string_view lines) const;
  // All files of a commit; none for an empty id.
  Result<TreeListing> ListFiles(const std::string& commit) const;
  Result<std::map<std::string, std::string>> ReadBlobs(const ObjectIds& ids) const;

  // An index in a form that is neither split nor sparse. `git_directory` holds any shared part.
  Result<std::string> WholeIndex(const std::string& text, const Path& git_directory) const;

 private:
  Quarantine(Path directory, Git git, const Checkout& checkout)
      : directory_(std::move(directory)), git_(std::move(git)), checkout_(&checkout) {}

  Git StagedGit() const;

  Path directory_;
  Git git_;
  const Checkout* checkout_;
};

// The input of a command with --stdin that walks from `wanted` and stops at `known`.
std::string RevisionLines(const ObjectIds& wanted, const ObjectIds& known = {});

}  // namespace cordon::worktree
