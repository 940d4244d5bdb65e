#include "inventory.h"

#include <algorithm>
#include <chrono>
#include <set>

#include "config_filter.h"
#include "cordon/base/text.h"
#include "discover.h"
#include "hard_links.h"
#include "walk.h"

namespace cordon::worktree {
namespace {

constexpr std::size_t kMaxSavedFileSize = 16 << 20;
constexpr std::size_t kMaxSavedTotal = 256 << 20;

// The parts of a git directory that name programs, or other places to take them or objects from.
constexpr std::string_view kLiveParts[] = {"config",
                                           "config.worktree",
                                           "commondir",
                                           "hooks",
                                           "objects/info/alternates",
                                           "rebase-merge/git-rebase-todo",
                                           "rebase-merge/strategy"};

void NotePath(const Path& path, Manifest& manifest) {
  std::vector<std::string>& obeyed = manifest.bounds.obeyed;
  const auto relative = RelativeTo(manifest.root, path);
  if (!relative || relative->empty() || std::ranges::count(obeyed, *relative) > 0) return;
  const bool served = std::ranges::any_of(manifest.checkouts, [&](const Checkout& checkout) {
    return IsWithin(manifest.root / *relative, checkout.git_directory);
  });
  if (!served) obeyed.push_back(*relative);
}

// Notes the path as it is spelt and as it resolves, since a worker could change either.
void NoteBothEnds(const Path& path, Manifest& manifest) {
  NotePath(path, manifest);
  std::error_code unresolved;
  const Path resolved = std::filesystem::weakly_canonical(path, unresolved);
  if (!unresolved) NotePath(resolved, manifest);
}

void NoteLinkDestination(const Path& link, Manifest& manifest) {
  std::error_code not_a_link;
  const Path destination = std::filesystem::read_symlink(link, not_a_link);
  if (!not_a_link) NoteBothEnds(link.parent_path() / destination, manifest);
}

bool NamesAProgram(const Setting& setting) {
  constexpr std::string_view kShapes =
      " core.fsmonitor core.pager core.editor core.sshcommand diff.external diff.*.command"
      " diff.*.textconv filter.*.clean filter.*.smudge filter.*.process merge.*.driver ";
  return kShapes.find(' ' + setting.Shape() + ' ') != std::string_view::npos;
}

// Adds all files at or below `path`, or the link that stands in for a directory on the way to it.
Status CollectFiles(Tree& tree, const std::string& path, std::set<std::string>& files) {
  std::string reached = path;
  std::optional<Stamp> stamp = tree.Stat(reached);
  while (!stamp && !reached.empty()) stamp = tree.Stat(reached = ParentOf(reached));
  if (!stamp) return {};
  if (reached == path && S_ISDIR(stamp->mode)) {
    for (std::string& file : CORDON_TRY(tree.FilesBelow(path))) {
      if (!file.ends_with(".sample")) files.insert(std::move(file));
    }
  } else if (reached == path || S_ISLNK(stamp->mode)) {
    files.insert(reached);
  }
  return {};
}

std::vector<std::string> LivePathsOf(const std::string& git_directory, const Bounds& bounds) {
  std::vector<std::string> live;
  for (const std::string_view part : kLiveParts) live.push_back(Below(git_directory, part));
  if (!bounds.hooks_path.empty() && NameOf(git_directory) == ".git") {
    live.push_back(Below(ParentOf(git_directory), bounds.hooks_path));
  }
  return live;
}

// Only the user can register a worktree in the real repository.
bool IsRegisteredWorktree(const std::string& directory, const Manifest& manifest) {
  if (manifest.checkouts.empty() || directory.empty()) return false;
  const auto repository = RepositoryAt(manifest.root / directory).value_or(std::nullopt);
  return repository && repository->git_directory.parent_path() ==
                           manifest.checkouts.front().common_directory / "worktrees";
}

// Cloning or making a repository is ordinary work, so what git itself writes may stay.
bool IsInert(Tree& tree, const std::string& path, const Stamp& stamp, const Findings& found,
             const Manifest& manifest) {
  constexpr std::size_t kMaxInertSize = 64 << 10;
  if (!S_ISREG(stamp.mode)) return false;
  if (NameOf(path) == ".git") {
    return !manifest.inventory.files.contains(path) &&
           (stamp.size == 0 || IsRegisteredWorktree(ParentOf(path), manifest));
  }
  return NameOf(path) == "config" && found.git_directories.contains(ParentOf(path)) &&
         tree.Read(path, kMaxInertSize).map(IsInertConfig).value_or(false);
}

bool IsAsSaved(Tree& tree, const std::string& path, const Stamp& stamp, const SavedFile& saved) {
  return IsWhole(saved) ? Holds(tree, path, saved.stamp.mode, saved.content) : saved.stamp == stamp;
}

// Making a link changes a file's ctime, but not that of the directory it was in.
Result<std::vector<std::string>> FindNewlyLinked(Tree& tree, const Findings& found,
                                                 const Inventory& inventory) {
  std::set<std::string> files = found.files;
  for (const std::string& directory : found.git_directories) {
    for (const auto& [name, type] : tree.List(directory).value_or(std::vector<DirectoryEntry>())) {
      // Local clones share their objects, which name nothing to run.
      if (name != "objects" && name != "lfs" && name != "modules") {
        CORDON_TRY(CollectFiles(tree, Below(directory, name), files));
      }
    }
  }
  std::vector<std::string> linked;
  for (const std::string& path : files) {
    const Stamp stamp = tree.Stat(path).value_or(Stamp());
    if (S_ISREG(stamp.mode) && stamp.links > 1 && !IsUntouched(stamp, stamp, inventory)) {
      linked.push_back(path);
    }
  }
  return linked;
}

// `room` is how many more bytes may be saved.
std::optional<SavedFile> SaveFile(Tree& tree, const std::string& path, std::size_t& room) {
  const std::optional<Stamp> stamp = tree.Stat(path);
  if (!stamp) return std::nullopt;
  SavedFile file{.stamp = *stamp};
  if (S_ISLNK(stamp->mode)) {
    file.content = tree.ReadLink(path).value_or("");
  } else if (stamp->size <= std::min(room, kMaxSavedFileSize)) {
    file.content = tree.Read(path, stamp->size).value_or("");
    room -= stamp->size;
  }
  return file;
}

}  // namespace

void NoteObeyedPaths(const Path& root, const Repository& repository, const Config& user,
                     const Config& local, const Environment& environment, Manifest& manifest) {
  Path hooks = repository.common_directory / "hooks";
  for (const Config* config : {&user, &local}) {
    for (const Path& file : config->files) NoteBothEnds(file, manifest);
    if (const std::string_view value = config->Get("core", "hookspath"); !value.empty()) {
      hooks = ExpandPath(value, root, environment);
    }
    for (const Setting& setting : config->settings) {
      if (!NamesAProgram(setting)) continue;
      for (const std::string_view word : Split(setting.value, ' ')) {
        if (word.find_first_of("/.") == std::string_view::npos) continue;
        NoteBothEnds(ExpandPath(word, root, environment), manifest);
      }
    }
  }
  // Husky's hooks, in a directory named "_", each run their namesake in the directory above.
  NoteBothEnds(hooks.filename() == "_" ? hooks.parent_path() : hooks, manifest);
  std::error_code absent;
  for (const auto& hook : std::filesystem::directory_iterator(hooks, absent)) {
    if (hook.is_symlink(absent)) NoteLinkDestination(hook.path(), manifest);
  }
}

Status TakeInventory(Manifest& manifest, const Store& store, const Environment& environment) {
  const auto now = std::chrono::system_clock::now().time_since_epoch();
  Tree tree = CORDON_TRY(Tree::At(manifest.root, Tree::Modes::kOverride));
  const Protection protection = CORDON_TRY(Protection::Compile(manifest.bounds));
  Findings found = CORDON_TRY(Walk(tree, manifest, protection));
  if (!found.too_deep.empty()) {
    return Fail("{} is nested too deeply to be swept: remove or hide it",
                Abbreviate(found.too_deep.front(), 200));
  }
  CORDON_TRY(BreakCacheLinks(tree, found, manifest.bounds, store.unlinked()));
  for (const std::string& directory : found.git_directories) {
    for (const std::string& path : LivePathsOf(directory, manifest.bounds)) {
      // A bare repository, unlike a `.git`, can be committed.
      if (NameOf(directory) != ".git") NotePath(manifest.root / path, manifest);
      CORDON_TRY(CollectFiles(tree, path, found.files));
    }
    const Repository nested{manifest.root / directory, manifest.root / directory};
    if (const auto config = LoadRepositoryConfig(nested, environment)) {
      NoteObeyedPaths(nested.git_directory.parent_path(), nested, {}, *config, environment,
                      manifest);
    }
  }

  // A protected link protects what it leads to, which may hold further links.
  Inventory& inventory = manifest.inventory;
  std::size_t collected = 0;
  std::size_t room = kMaxSavedTotal;
  do {
    while (collected < manifest.bounds.obeyed.size()) {
      CORDON_TRY(CollectFiles(tree, manifest.bounds.obeyed[collected++], found.files));
    }
    for (const std::string& path : std::exchange(found.files, {})) {
      std::optional<SavedFile> file = SaveFile(tree, path, room);
      if (!file) continue;
      if (S_ISLNK(file->stamp.mode) && !IsInDotGit(path)) {
        NoteLinkDestination(manifest.root / path, manifest);
      }
      inventory.files.emplace(path, std::move(*file));
    }
  } while (collected < manifest.bounds.obeyed.size());
  for (const std::string& path : manifest.bounds.hidden) {
    inventory.hidden[path] = tree.Stat(path).value_or(Stamp()).inode;
  }
  inventory.taken = std::chrono::nanoseconds(now).count();
  inventory.directories = std::move(found.directories);
  return {};
}

Result<Suspicions> FindSuspects(Tree& tree, const Manifest& manifest,
                                const Protection& protection) {
  const Inventory& inventory = manifest.inventory;
  Findings found = CORDON_TRY(Walk(tree, manifest, protection));
  for (const std::string& directory : found.git_directories) {
    for (const std::string& path : LivePathsOf(directory, manifest.bounds)) {
      CORDON_TRY(CollectFiles(tree, path, found.files));
    }
  }
  for (const std::string& path : manifest.bounds.obeyed) {
    CORDON_TRY(CollectFiles(tree, path, found.files));
  }
  for (const auto& [path, file] : inventory.files) found.files.insert(path);
  found.files.insert(found.too_deep.begin(), found.too_deep.end());

  std::vector<Suspect> suspects;
  for (const std::string& path : found.files) {
    if (!protection.IsWritable(path) || protection.IsHidden(path)) continue;
    const auto then = inventory.files.find(path);
    const bool known = then != inventory.files.end();
    const std::optional<Stamp> now = tree.Stat(path);
    if (!now && !known) continue;
    if (now && known && IsAsSaved(tree, path, *now, then->second)) continue;
    if (protection.IsExempt(path) || (now && IsInert(tree, path, *now, found, manifest))) continue;
    suspects.push_back({path, now});
  }
  auto linked = CORDON_TRY(FindNewlyLinked(tree, found, inventory));
  return Suspicions{std::move(suspects), std::move(linked)};
}

bool IsWhole(const SavedFile& file) {
  return S_ISLNK(file.stamp.mode) ||
         (S_ISREG(file.stamp.mode) && file.content.size() == file.stamp.size);
}

bool IsSameKind(std::uint32_t a, std::uint32_t b) {
  return ((a ^ b) & (S_ISLNK(a) ? S_IFMT : S_IFMT | S_IXUSR)) == 0;
}

bool Holds(Tree& tree, const std::string& path, std::uint32_t mode, std::string_view content) {
  if (S_ISLNK(mode)) return tree.ReadLink(path) == content;
  const std::optional<Stamp> stamp = tree.Stat(path);
  return stamp && IsSameKind(stamp->mode, mode) && tree.Read(path, content.size()) == content;
}

}  // namespace cordon::worktree
