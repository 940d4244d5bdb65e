#include <unistd.h>

#include <algorithm>
#include <future>

#include "blueprint.h"
#include "cordon/base/text.h"
#include "cordon/worktree/view.h"
#include "discover.h"
#include "index.h"
#include "inventory.h"
#include "locks.h"
#include "quarantine.h"
#include "snapshot.h"

namespace cordon::worktree {
namespace {

// A line of an ignore or sparse-checkout file that matches just this path.
std::string PatternLine(const std::string& path) {
  std::string line = "/";
  for (const char c : EscapeGlob(path)) {
    if (c == ' ') line += '\\';
    line += c == '\n' ? '?' : c;
  }
  return line + '\n';
}

// Whether a second thread would repay its start.
bool IsLarge(const Manifest& manifest) {
  constexpr off_t kLargeIndex = 256 << 10;
  struct stat status{};
  return !manifest.checkouts.empty() &&
         ::stat((manifest.checkouts.front().git_directory / "index").c_str(), &status) == 0 &&
         status.st_size > kLargeIndex;
}

// Fills one checkout's private git directory.
class Populator {
 public:
  Populator(Manifest& manifest, std::size_t number, const Store& store, Tree own, Tree common)
      : manifest_(manifest),
        checkout_(manifest.checkouts[number]),
        number_(number),
        store_(store),
        view_(store.view(number)),
        own_(std::move(own)),
        common_(std::move(common)) {
    for (const std::string& path : manifest.bounds.hidden) {
      if (IsAtOrBelow(path, checkout_.path)) hidden_.push_back(Inside(checkout_.path, path));
    }
  }

  Status Run(const Environment& environment) {
    for (const char* directory : {"objects", "objects/info", "refs", "hooks", "info"}) {
      CORDON_TRY(MakeDirectories(view_ / directory));
    }
    CORDON_TRY(Write("objects/info/alternates", checkout_.alternates));
    CORDON_TRY(CopyRefs());
    CORDON_TRY(CopyOwnFiles());
    for (const char* name : {"shallow", "info/attributes"}) CORDON_TRY(Copy(common_, name));
    CORDON_TRY(WriteExclusions());
    CORDON_TRY(CopyIndex(environment));
    Tree view = CORDON_TRY(Tree::At(view_));
    for (const LooseEnd& end : ReadLooseEnds(view)) checkout_.loose_ends.push_back(end.commit);
    return Write("config", checkout_.config);
  }

 private:
  Status Write(const std::string& name, std::string_view content) const {
    return WriteFile(view_ / name, content, 0644);
  }

  Status Copy(Tree& from, const std::string& name) const {
    const auto file = from.OpenFile(name);
    if (!file) return IsAbsence(file.error()) ? Status() : Failure(file.error());
    CORDON_TRY(MakeDirectories(view_ / ParentOf(name)));
    return CopyFile(file->get(), view_ / name);
  }

  // Git replaces an index and never rewrites one, so a hard link keeps its content.
  Status Retain(const std::string& name, const Path& copy) {
    if (::link((own_.path() / name).c_str(), copy.c_str()) == 0 || errno == EEXIST) return {};
    return CopyFile(CORDON_TRY(own_.OpenFile(name)).get(), copy);
  }

  Status CopyRefs() {
    checkout_.head = ReadRefFile(own_, "HEAD");
    checkout_.own_branch = TargetOf(checkout_.head);
    if (checkout_.own_branch.empty()) checkout_.own_branch = BranchBeingRebased(own_);
    CORDON_TRY(Write("HEAD", checkout_.head + '\n'));

    Refs refs = CORDON_TRY(ReadRealRefs(checkout_));
    std::erase_if(refs, [](const auto& ref) { return ref.first.starts_with(kKeptPrefix); });
    checkout_.commit = Resolve(refs, checkout_.head);
    checkout_.packed_refs = FormatPackedRefs(refs);
    CORDON_TRY(Write("packed-refs", checkout_.packed_refs));
    for (const auto& [name, value] : refs) {
      if (TargetOf(value).empty()) continue;
      checkout_.symbolic_refs[name] = value;
      CORDON_TRY(MakeDirectories(view_ / ParentOf(name)));
      CORDON_TRY(Write(name, value + '\n'));
    }
    return refs.contains("refs/stash") ? Copy(common_, "logs/refs/stash") : Status();
  }

  Status CopyOwnFiles() {
    for (const auto& [name, type] : CORDON_TRY(own_.List(""))) {
      if (name.starts_with("sharedindex.") && type == FileType::kRegular) {
        CORDON_TRY(Retain(name, store_.directory / name));
        CORDON_TRY(Copy(own_, name));
      } else if (IsOperationState(name)) {
        checkout_.operation.push_back(name);
        if (type != FileType::kDirectory) CORDON_TRY(Copy(own_, name));
        for (const std::string& file : CORDON_TRY(own_.FilesBelow(name))) {
          CORDON_TRY(Copy(own_, file));
        }
      }
    }
    return {};
  }

  // Without these lines `git add -A` would commit the empty stand-ins of hidden files.
  Status WriteExclusions() {
    const std::string real = common_.Read("info/exclude", kMaxConfigSize).value_or("");
    std::string text;
    // The usual file holds only comments, and is not worth making.
    for (const std::string_view line : Split(real, '\n')) {
      if (!line.empty() && !line.starts_with('#')) text.append(line).push_back('\n');
    }
    for (const std::string& path : hidden_) text += PatternLine(path);
    return text.empty() ? Status() : Write("info/exclude", text);
  }

  Status CopyIndex(const Environment& environment) {
    if (checkout_.sparse) CORDON_TRY(Copy(own_, "info/sparse-checkout"));
    const std::optional<Stamp> stamp = own_.Stat("index");
    if (!stamp) return {};
    if (!S_ISREG(stamp->mode)) return Fail("{}/index is not a regular file", own_.path());
    CORDON_TRY(Retain("index", store_.launch_index(number_)));
    const Fd index = CORDON_TRY(Open(store_.launch_index(number_), O_RDONLY | O_NOFOLLOW));
    CORDON_TRY(CopyFile(index.get(), view_ / "index"));
    if (!hidden_.empty()) CORDON_TRY(SkipHiddenFiles(environment));
    checkout_.index = StampOf(CORDON_TRY(Open(view_ / "index", O_PATH)).get());
    return {};
  }

  // The skip-worktree bit keeps a masked file out of `git status`, and a sparse checkout that
  // leaves the file out keeps a rebase from writing into the mask.
  Status SkipHiddenFiles(const Environment& environment) {
    const Path file = view_ / "index";
    std::string text = CORDON_TRY(ReadFile(file, kMaxIndexSize));
    Index index = CORDON_TRY(ParseIndex(text, checkout_.id_size));
    if (index.partial) {
      const Quarantine quarantine =
          CORDON_TRY(Quarantine::Make(manifest_, number_, store_, environment));
      text = CORDON_TRY(quarantine.WholeIndex(text, store_.directory));
      index = CORDON_TRY(ParseIndex(text, checkout_.id_size));
    }
    bool tracked = false;
    for (IndexEntry& entry : index.entries) {
      if (std::ranges::any_of(hidden_,
                              [&](const auto& path) { return IsAtOrBelow(entry.path, path); })) {
        entry.skip_worktree = tracked = true;
      }
    }
    if (!tracked) return {};
    const auto written = std::filesystem::last_write_time(file);
    CORDON_TRY(Write("index", FormatIndex(index, checkout_.id_size)));
    std::filesystem::last_write_time(file, written);

    std::string patterns = "/*";
    if (checkout_.sparse) {
      patterns = own_.Read("info/sparse-checkout", kMaxConfigSize).value_or(patterns);
    }
    for (const std::string& path : hidden_) patterns += "\n!" + PatternLine(path);
    checkout_.config += FormatConfig({{"core", "", "sparsecheckout", "true"},
                                      {"core", "", "sparsecheckoutcone", "false"},
                                      {"sparse", "", "expectfilesoutsideofpatterns", "true"}});
    return Write("info/sparse-checkout", patterns);
  }

  const Manifest& manifest_;
  Checkout& checkout_;
  std::size_t number_;
  const Store& store_;
  Path view_;
  Tree own_;
  Tree common_;
  std::vector<std::string> hidden_;  // from the checkout's root
};

}  // namespace

Result<std::vector<Fd>> LockView(const View& view) {
  return LockCheckouts(view.blueprint->manifest);
}

Status SyncView(const View& view) {
  const Store store(view.run);
  for (const Path& path : {store.manifest(), store.directory}) {
    const Fd file = CORDON_TRY(Open(path, O_RDONLY));
    if (::fsync(file.get()) != 0) return FailErrno("cannot sync {}", path);
  }
  return {};
}

Status MakeMountSources(const View& view) {
  const Store store(view.run);
  const std::vector<Checkout>& checkouts = view.blueprint->manifest.checkouts;
  CORDON_TRY(MakeDirectories(store.directory));
  for (std::size_t i = 0; i < checkouts.size(); ++i) {
    CORDON_TRY(MakeDirectories(store.view(i)));
    if (!view.blueprint->manifest.moved.empty()) continue;
    // A submodule's git directory is mounted within its parent's.
    for (std::size_t parent = 0; parent < i; ++parent) {
      const auto inside = RelativeTo(checkouts[parent].git_directory, checkouts[i].git_directory);
      if (inside) CORDON_TRY(MakeDirectories(store.view(parent) / *inside));
    }
  }
  return {};
}

Status Populate(const View& view) {
  const Store store(view.run);
  const Environment& environment = view.blueprint->environment;
  Manifest manifest = view.blueprint->manifest;
  // The two jobs fill in different parts of the manifest.
  auto inventory = std::async(IsLarge(manifest) ? std::launch::async : std::launch::deferred, [&] {
    return manifest.bounds.writable.empty() ? Status()
                                            : TakeInventory(manifest, store, environment);
  });
  for (std::size_t i = 0; i < manifest.checkouts.size(); ++i) {
    Tree own = CORDON_TRY(Tree::At(manifest.checkouts[i].git_directory));
    Tree common = CORDON_TRY(Tree::At(manifest.checkouts[i].common_directory));
    CORDON_TRY(Populator(manifest, i, store, std::move(own), std::move(common)).Run(environment));
  }
  CORDON_TRY(inventory.get());
  return SaveManifest(manifest, store);
}

}  // namespace cordon::worktree
