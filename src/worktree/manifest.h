#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cordon/journal/state_directory.h"
#include "refs.h"
#include "tree.h"

// How things stood at launch: all that landing needs to know. It is kept in the run's directory,
// out of the worker's reach. Paths that are strings are relative to the worktree.
namespace cordon::worktree {

// What a worker may change.
struct Bounds {
  std::vector<std::string> writable;
  std::vector<std::string> protect;    // globs
  std::vector<std::string> unprotect;  // globs
  // What this user's git runs or obeys within the tree, and where protected links lead.
  std::vector<std::string> obeyed;
  std::vector<std::string> hidden;
  // A relative core.hooksPath of the user's, which applies in any repository that a worker makes.
  std::string hooks_path;
};

// The repository, or one of its checked-out submodules.
struct Checkout {
  std::string path;
  Path git_directory;
  Path common_directory;
  // Of the git directory. One that lies in the tree can be moved, and another put in its place.
  std::uint64_t inode = 0;
  std::vector<Path> object_directories;
  std::size_t id_size = 20;
  bool partial_clone = false;
  bool sparse = false;
  std::vector<std::string> remotes;
  // The worker's config, and its objects/info/alternates.
  std::string config;
  std::string alternates;

  // The rest is filled in by Populate.
  std::string head;
  std::string commit;
  // The one that may move: HEAD's, or the one that a rebase in progress will return to.
  std::string own_branch;
  std::string packed_refs;
  Refs symbolic_refs;
  // The user's own stashes, and other commits that no ref holds.
  std::vector<std::string> loose_ends;
  // The entries of the git directory that describe a merge or rebase in progress.
  std::vector<std::string> operation;
  Stamp index;  // of the worker's copy
};

struct SavedFile {
  Stamp stamp;
  // A link's is its destination. A very large file's is not saved.
  std::string content;
};

struct KnownDirectory {
  Stamp stamp;
  std::vector<std::string> subdirectories;
  bool is_git_directory = false;
};

struct Inventory {
  // Nanoseconds. A stamp that is not well before this proves nothing, as file times are coarse.
  std::int64_t taken = 0;
  std::map<std::string, KnownDirectory> directories;
  std::map<std::string, SavedFile> files;       // the protected ones
  std::map<std::string, std::uint64_t> hidden;  // their inodes
};

struct Manifest {
  Path root;
  Bounds bounds;
  // Every place on the host where the worker can leave a program.
  std::vector<Path> untrusted;
  bool lands = true;
  // Parents come before their submodules.
  std::vector<Checkout> checkouts;
  Inventory inventory;
  // What leaves the tree for the length of the run.
  std::vector<std::string> moved;
};

// The places in a run's directory.
struct Store {
  explicit Store(const journal::Run& run)
      : directory(run.directory / "git"),
        set_aside(run.directory / "set-aside"),
        originals(run.directory / "originals") {}

  Path manifest() const { return directory / "manifest"; }
  // SaveUncommitted writes these: its commit and remedy, the user's ignore patterns, an index of
  // the working files, and the list of those that git does not hold.
  Path saved() const { return directory / "saved"; }
  Path ignored() const { return directory / "ignored"; }
  Path working_index() const { return directory / "working.index"; }
  Path unheld() const { return directory / "unheld"; }
  // The private git directory of a checkout: the only part that the worker sees.
  Path view(std::size_t checkout) const { return directory / std::to_string(checkout); }
  Path launch_index(std::size_t checkout) const { return view(checkout) += ".index"; }
  Path quarantine(std::size_t checkout) const { return view(checkout) += ".quarantine"; }
  // By its place in the manifest's list.
  Path moved(std::size_t index) const { return directory / fmt::format("moved-{}", index); }

  // In the state directory, for all runs.
  Path unlinked() const { return directory.parent_path().parent_path().parent_path() / "unlinked"; }

  Path directory;
  Path set_aside;
  Path originals;
};

Status SaveManifest(const Manifest& manifest, const Store& store);
// Nothing if none was saved.
Result<std::optional<Manifest>> LoadManifest(const Store& store);

}  // namespace cordon::worktree
