#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cordon/base/directory.h"
#include "cordon/worktree/worktree.h"
#include "quarantine.h"

namespace cordon::worktree::check {

// Nothing, as a default Version, when `files` lacks the path.
const Version& VersionAt(const TreeListing& files, const std::string& path);
bool HasDirectory(const TreeListing& files, const std::string& path);

// A scratch repository with a checkout's objects and refs, and none of its configuration, hooks,
// attributes, grafts or caches. Every git process of a check runs here.
class Mirror {
 public:
  static Result<std::unique_ptr<Mirror>> Of(const Path& root, const Repository& repository,
                                            const Environment& environment);
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;

  const Path& root() const { return manifest_.root; }
  const Checkout& checkout() const { return manifest_.checkouts.front(); }
  const Quarantine& objects() const { return *quarantine_; }
  const Git& git() const { return quarantine_->git(); }
  // Private, and removed with this object.
  const Path& scratch() const { return scratch_.path(); }

  // The errors of these three say what to fetch. `revision` is as the user spelt it.
  Result<std::string> FindCommit(const std::string& revision) const;
  Result<std::vector<std::string>> MergeBases(const std::string& base,
                                              const std::string& revision) const;
  // Those that HEAD has and `base` lacks.
  Result<ObjectIds> OwnCommits(const std::string& base, const std::string& revision) const;

  // Reads many blobs in one step, for Blob and Require.
  Status Prefetch(const ObjectIds& ids);
  // Adds content that is not in the repository.
  void Remember(const std::string& id, std::string content) { blobs_[id] = std::move(content); }
  // Null for one that a partial clone lacks.
  const std::string* Blob(const std::string& id) const;
  Result<std::string> Require(const std::string& id, const std::string& path);

 private:
  explicit Mirror(ScratchDirectory scratch) : scratch_(std::move(scratch)) {}

  Status Fill(const Path& root, const Repository& repository, const Environment& environment);
  Status CopyRefs();
  Status RefuseAmbiguous(const std::string& revision) const;
  std::string FetchCommand(const std::string& revision) const;

  ScratchDirectory scratch_;
  Manifest manifest_;
  std::optional<Quarantine> quarantine_;
  Refs refs_;
  // The commits whose parents a shallow clone lacks.
  std::string shallow_;
  std::map<std::string, std::string> blobs_;
};

}  // namespace cordon::worktree::check
