#include "check/uncommitted_edits.h"

#include <algorithm>
#include <utility>

#include "check/blob_id.h"
#include "check/conventions.h"
#include "discover.h"

namespace cordon::worktree::check {
namespace {

constexpr std::uint32_t kFileMode = S_IFREG | 0644;
constexpr std::uint32_t kProgramMode = S_IFREG | 0755;

// Walks the working files. The content of a tracked file is read only if the judge guards it.
class Scan {
 public:
  Scan(Mirror& mirror, Tree tree, const Listing& tracked, const TreeListing& base,
       const Judge& judge, const std::string& prefix)
      : mirror_(mirror),
        tree_(std::move(tree)),
        tracked_(tracked),
        base_(base),
        judge_(judge),
        prefix_(prefix),
        seen_(tracked.files().size()) {}

  Result<Edits> Run() {
    // Git is asked what is ignored once for each level of untracked directories.
    for (pending_ = {""}; !pending_.empty();) {
      while (!pending_.empty()) {
        const std::string directory = std::move(pending_.back());
        pending_.pop_back();
        CORDON_TRY(Visit(directory));
      }
      CORDON_TRY(SiftUntracked());
    }
    CORDON_TRY(SiftConverted());
    for (const Listing::File& file : tracked_.files()) {
      if (!seen_[PlaceOf(file)]) edits_.push_back({std::string(file.path)});
    }
    return std::move(edits_);
  }

 private:
  std::size_t PlaceOf(const Listing::File& file) const { return &file - tracked_.files().data(); }

  Status Visit(const std::string& directory) {
    const std::span<const Listing::File> below = tracked_.FilesBelow(directory);
    for (const auto& [name, type] : CORDON_TRY(tree_.List(directory))) {
      if (name == ".git") {
        if (!directory.empty()) edits_.push_back({directory, {kGitlinkMode}});
        continue;
      }
      std::string path = Below(directory, name);
      const Listing::File* known = Listing::Find(below, path);
      const bool is_directory = type == FileType::kDirectory;
      if (known != nullptr && is_directory == (known->version->mode == kGitlinkMode)) {
        CORDON_TRY(Compare(path, type, *known->version));
        seen_[PlaceOf(*known)] = true;
      } else if (is_directory && !tracked_.FilesBelow(path).empty()) {
        pending_.push_back(std::move(path));
      } else {
        untracked_.push_back({std::move(path), type});
      }
    }
    return {};
  }

  Status Compare(const std::string& path, FileType type, const Version& expected) {
    if (type == FileType::kDirectory) return CompareSubmodule(path, expected);
    const bool plain = type == FileType::kRegular && S_ISREG(expected.mode);
    if (plain && path != kModulesFile && !judge_.Guards(Below(prefix_, path))) return {};
    Version found = CORDON_TRY(Read(path, type));
    if (found == expected) return {};
    (plain && found.mode == expected.mode ? converted_ : edits_)
        .push_back({path, std::move(found)});
    return {};
  }

  // One that is checked out has a check of its own.
  Status CompareSubmodule(const std::string& path, const Version& expected) {
    const std::optional<Repository> repository = CORDON_TRY(RepositoryAt(tree_.path() / path));
    if (!repository) {
      pending_.push_back(path);
    } else if (repository->commit != expected.id) {
      edits_.push_back({path, {kGitlinkMode, repository->commit}});
    }
    return {};
  }

  Result<Version> Read(const std::string& path, FileType type) {
    constexpr std::size_t kMaxModulesSize = 16 << 20;
    if (type == FileType::kOther) return Version{S_IFIFO};
    if (type == FileType::kLink) return Keep(S_IFLNK, CORDON_TRY(tree_.ReadLink(path)));
    const Fd file = CORDON_TRY(tree_.OpenFile(path));
    const std::uint32_t mode = (StampOf(file.get()).mode & S_IXUSR) != 0 ? kProgramMode : kFileMode;
    if (path == kModulesFile) return Keep(mode, CORDON_TRY(ReadAll(file.get(), kMaxModulesSize)));
    return Version{mode, CORDON_TRY(BlobIdOfFile(file.get(), id_size()))};
  }

  Version Keep(std::uint32_t mode, std::string content) {
    Version version{mode, BlobId(content, id_size())};
    mirror_.Remember(version.id, std::move(content));
    return version;
  }

  // An ignored file cannot be committed by accident, but tools obey it all the same.
  Status SiftUntracked() {
    if (untracked_.empty()) return {};
    const std::set<std::string> ignored = CORDON_TRY(CORDON_TRY(Rules())->Ignored(untracked_));
    for (auto& [path, type] : std::exchange(untracked_, {})) {
      const bool on_the_way = type == FileType::kDirectory || type == FileType::kLink;
      if (ignored.contains(path) &&
          !judge_.protection().IsProtected(Below(prefix_, path), on_the_way ? S_IFDIR : S_IFREG)) {
        continue;
      }
      if (type == FileType::kDirectory) {
        pending_.push_back(std::move(path));
      } else if (type == FileType::kRegular && path != kModulesFile) {
        edits_.push_back({std::move(path), {kFileMode}});
      } else {
        Version version = CORDON_TRY(Read(path, type));
        edits_.push_back({std::move(path), std::move(version)});
      }
    }
    return {};
  }

  // A checkout differs from its commit where git has converted line endings, or fetched from LFS.
  Status SiftConverted() {
    if (converted_.empty()) return {};
    std::vector<std::string> paths;
    paths.reserve(converted_.size());
    for (const Edit& edit : converted_) paths.push_back(edit.path);
    const std::vector<std::string> ids = CORDON_TRY(CORDON_TRY(Rules())->ConvertedIds(paths));
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const std::string& expected = tracked_.At(paths[i]).id;
      if (ids[i] == expected) continue;
      const Fd file = CORDON_TRY(tree_.OpenFile(paths[i]));
      if (CORDON_TRY(LfsPointerId(file.get(), id_size())) != expected) {
        edits_.push_back(converted_[i]);
      }
    }
    return {};
  }

  Result<Conventions*> Rules() {
    if (!conventions_) conventions_.emplace(CORDON_TRY(Conventions::Of(base_, mirror_)));
    return &*conventions_;
  }

  std::size_t id_size() const { return mirror_.checkout().id_size; }

  Mirror& mirror_;
  Tree tree_;
  const Listing& tracked_;
  const TreeListing& base_;
  const Judge& judge_;
  const std::string& prefix_;
  std::vector<bool> seen_;  // of the tracked files
  std::optional<Conventions> conventions_;
  std::vector<std::string> pending_;
  std::vector<DirectoryEntry> untracked_;
  // Files whose bytes differ, and which git may yet take for unchanged.
  Edits converted_;
  Edits edits_;
};

}  // namespace

Result<Edits> StagedEdits(const Mirror& mirror, const Listing& head) {
  const Checkout& checkout = mirror.checkout();
  Result<std::string> text =
      CORDON_TRY(Tree::At(checkout.git_directory)).Read("index", kMaxIndexSize);
  if (!text && text.error().code == ENOENT) text = "";
  if (!text) return Failure(text.error());
  Index index = CORDON_TRY(ParseIndex(*text, checkout.id_size));
  if (index.partial) {
    text = CORDON_TRY(mirror.objects().WholeIndex(*text, checkout.git_directory));
    index = CORDON_TRY(ParseIndex(*text, checkout.id_size));
  }

  // Both are in order of path. An index that is not shows more changes, and never fewer.
  Edits edits;
  auto next = head.files().begin();
  const auto end = head.files().end();
  for (IndexEntry& entry : index.entries) {
    for (; next != end && next->path < entry.path; ++next) {
      edits.push_back({std::string(next->path)});
    }
    const bool known = next != end && next->path == entry.path;
    if (!known || *next->version != entry.version) {
      edits.push_back({std::move(entry.path), std::move(entry.version)});
    }
    if (known) ++next;
  }
  for (; next != end; ++next) edits.push_back({std::string(next->path)});
  return edits;
}

Result<Edits> UnstagedEdits(Mirror& mirror, const Listing& tracked, const TreeListing& base,
                            const Judge& judge, const std::string& prefix) {
  return Scan(mirror, CORDON_TRY(Tree::At(mirror.root())), tracked, base, judge, prefix).Run();
}

}  // namespace cordon::worktree::check
