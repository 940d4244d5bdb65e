#include "cordon/worktree/view.h"

#include <algorithm>

#include "blueprint.h"
#include "bounds.h"
#include "config_filter.h"
#include "cordon/base/text.h"
#include "discover.h"
#include "inventory.h"
#include "lend.h"

namespace cordon::worktree {
namespace {

using sandbox::Access;

constexpr std::size_t kMaxCheckouts = 1000;

Status CheckExtensions(const Repository& repository, const Config& local) {
  constexpr std::string_view kKnown =
      " noop objectformat partialclone preciousobjects worktreeconfig relativeworktrees ";
  if (local.Get("core", "repositoryformatversion") != "1") return {};
  for (const Setting& setting : local.settings) {
    if (setting.section != "extensions" ||
        kKnown.find(' ' + setting.name + ' ') != std::string_view::npos ||
        (setting.name == "refstorage" && setting.value == "files")) {
      continue;
    }
    return Fail("{} uses {} = {}, which Cordon cannot serve: run in a clone made without it",
                repository.common_directory, setting.Key(), setting.value);
  }
  return {};
}

class ViewPlanner {
 public:
  ViewPlanner(View& view, Blueprint& blueprint, const profile::Containment& containment, Path home)
      : view_(view),
        has_mounts_(containment.backend == profile::Backend::kNamespaces),
        may_move_(containment.move_aside),
        home_(std::move(home)),
        manifest_(blueprint.manifest),
        environment_(blueprint.environment),
        global_ignore_(blueprint.global_ignore),
        store_(view.run) {}

  Status Plan() {
    const std::optional<Repository>& repository = view_.worktree.repository;
    const Config local =
        repository ? CORDON_TRY(LoadRepositoryConfig(*repository, environment_)) : Config();
    user_ = CORDON_TRY(LoadUserConfig(repository, local, environment_));
    if (const Path hooks = user_.Get("core", "hookspath"); !hooks.native().starts_with('~')) {
      manifest_.bounds.hooks_path = RelativeTo("/root", "/root" / hooks).value_or("");
    }
    MountTree();
    if (repository) CORDON_TRY(AddCheckout("", *repository, local));
    for (const std::string& path : manifest_.bounds.hidden) Hide(path);
    for (std::size_t i = 0; i < manifest_.checkouts.size(); ++i) ShowObjects(i);
    return AddUserConfig(home_);
  }

 private:
  void Bind(const Path& target, const Path& source, Access access) {
    view_.mounts.push_back({target, sandbox::Bind{source, access}});
  }

  bool IsHiddenPath(const std::string& path) const {
    return std::ranges::any_of(manifest_.bounds.hidden,
                               [&](const auto& hidden) { return IsAtOrBelow(path, hidden); });
  }

  void Hide(const std::string& path) {
    const auto holds = [&](const std::string& writable) { return IsAtOrBelow(path, writable); };
    if (!has_mounts_ && may_move_ && std::ranges::any_of(manifest_.bounds.writable, holds)) {
      manifest_.moved.push_back(path);
    } else {
      view_.mounts.push_back({manifest_.root / path, sandbox::Mask{}});
    }
  }

  void MountTree() {
    const Path& root = manifest_.root;
    const std::vector<std::string>& writable = manifest_.bounds.writable;
    const bool whole = std::ranges::count(writable, "") > 0;
    Bind(root, root, whole ? Access::kWritable : Access::kReadOnly);
    for (const std::string& path : writable) {
      if (!whole && !IsHiddenPath(path)) Bind(root / path, root / path, Access::kWritable);
    }
    const std::optional<Repository>& repository = view_.worktree.repository;
    if (has_mounts_ && whole && repository && repository->git_directory != root / ".git") {
      Bind(root / ".git", root / ".git", Access::kReadOnly);
    }
  }

  // The private directory stands where the worktree's own git directory does, and is a whole
  // repository by itself. So one layout serves ordinary checkouts, linked worktrees and submodules.
  Status AddCheckout(const std::string& path, const Repository& repository, const Config& local) {
    CORDON_TRY(CheckExtensions(repository, local));
    const std::size_t number = manifest_.checkouts.size();
    if (number == kMaxCheckouts) return Fail("more than {} submodules", kMaxCheckouts);
    const Path root = path.empty() ? manifest_.root : manifest_.root / path;
    manifest_.checkouts.push_back(CORDON_TRY(Describe(path, repository, local)));
    NoteObeyedPaths(root, repository, user_, local, environment_, manifest_);

    Bind(has_mounts_ ? repository.git_directory : store_.view(number), store_.view(number),
         manifest_.lands ? Access::kWritable : Access::kReadOnly);
    if (!has_mounts_) CORDON_TRY(Redirect(path, repository));
    return AddSubmodules(path, root);
  }

  // With no mounts, git has to be told where the private directory is.
  Status Redirect(const std::string& path, const Repository& repository) {
    const std::string dot_git = Below(path, ".git");
    if (manifest_.bounds.writable.empty()) {
      // Other runs may share the tree, so it stays as it is.
      view_.mounts.push_back({manifest_.root / dot_git, sandbox::Mask{}});
      view_.environment.insert({{"GIT_DIR", store_.view(0)}, {"GIT_WORK_TREE", manifest_.root}});
      return {};
    }
    manifest_.moved.push_back(dot_git);
    if (may_move_ || repository.git_directory != manifest_.root / dot_git) return {};
    if (path.empty()) view_.needs_linked_worktree = true;
    if (view_.needs_linked_worktree) return {};
    return Fail(
        "the submodule {} holds its own git directory, which Landlock cannot protect: run "
        "`git submodule absorbgitdirs`",
        path);
  }

  Result<Checkout> Describe(const std::string& path, const Repository& repository,
                            const Config& local) const {
    Checkout checkout = CORDON_TRY(DescribeCheckout(repository, local));
    checkout.path = path;
    std::vector<Setting> settings = RepositorySettingsForWorker(local);
    settings.push_back({"core", "", "bare", "false"});
    if (has_mounts_ && repository.git_directory != manifest_.root / path / ".git") {
      const Path root = path.empty() ? manifest_.root : manifest_.root / path;
      settings.push_back(
          {"core", "", "worktree", root.lexically_relative(repository.git_directory)});
    }
    // Upkeep would only be cut off by the end of the run.
    settings.push_back({"gc", "", "auto", "0"});
    if (!manifest_.lands) {
      // Even `git status` makes LFS write, and this git directory is read-only.
      settings.push_back({"lfs", "", "storage", home_ / ".git-lfs"});
    }
    if (!has_mounts_ && manifest_.bounds.writable.empty()) {
      // GIT_DIR can name only one repository.
      settings.push_back({"diff", "", "ignoresubmodules", "all"});
    }
    checkout.config = FormatConfig(settings);
    return checkout;
  }

  void ShowObjects(std::size_t number) {
    Checkout& checkout = manifest_.checkouts[number];
    for (std::size_t i = 0; i < checkout.object_directories.size(); ++i) {
      const Path& objects = checkout.object_directories[i];
      const Path source = PlaceDuringRun(objects, manifest_, store_).parent_path();
      const Path borrowed =
          has_mounts_ ? Path(fmt::format("/run/cordon/git/{}.{}", number, i)) : source;
      checkout.alternates += fmt::format("{}/objects\n", borrowed);
      MountObjects(objects, source, borrowed);
    }
  }

  // `source` and `borrowed` are the directory above `objects`, during the run and to the worker.
  void MountObjects(const Path& objects, const Path& source, const Path& borrowed) {
    Bind(borrowed / "objects", source / "objects", Access::kReadOnly);
    auto owner = Tree::At(objects.parent_path());
    // Its list names paths of the host, and the private directory's own list covers them.
    if (has_mounts_ && owner && owner->OpenFile("objects/info/alternates")) {
      view_.mounts.push_back({borrowed / "objects/info/alternates", sandbox::Generated{}});
    }
    // LFS looks for objects beside each of git's alternates.
    if (owner && owner->OpenDirectory("lfs/objects")) {
      Bind(borrowed / "lfs/objects", source / "lfs/objects", Access::kReadOnly);
    }
  }

  // One that cannot be served is treated like any other nested repository.
  Status AddSubmodules(const std::string& parent, const Path& root) {
    Tree tree = CORDON_TRY(Tree::At(root));
    const auto settings = tree.Read(".gitmodules", kMaxConfigSize).and_then(ParseConfig);
    for (const Setting& setting : settings.value_or(std::vector<Setting>())) {
      if (setting.Shape() != "submodule.*.path") continue;
      const std::string relative = RelativeTo(root, root / setting.value).value_or("");
      const std::string path = Below(parent, relative);
      if (relative.empty() || IsHiddenPath(path) || !tree.OpenDirectory(relative) ||
          std::ranges::count(manifest_.checkouts, path, &Checkout::path) > 0) {
        continue;
      }
      if (const auto repository = RepositoryAt(root / relative).value_or(std::nullopt)) {
        const Config local = CORDON_TRY(LoadRepositoryConfig(*repository, environment_));
        CORDON_TRY(AddCheckout(path, *repository, local));
      }
    }
    return {};
  }

  // Puts the file that core.<key> names where git looks by default, and returns its content.
  Result<std::string> CarryOverFile(const Path& home, std::string_view key, const Path& name) {
    const std::string_view value = user_.Get("core", key);
    const Path file = value.empty() ? UserConfigDirectory(environment_) / name
                                    : ExpandPath(value, manifest_.root, environment_);
    // In the tree it could be a worker's link to any file of the user's.
    if (RelativeTo(manifest_.root, file)) return "";
    std::string content = CORDON_TRY(ReadUserFile(file));
    if (!content.empty()) {
      view_.mounts.push_back(
          {home / ".config/git" / name, sandbox::Generated{content, Access::kWritable}});
    }
    return content;
  }

  Status AddUserConfig(const Path& home) {
    // A later value wins, so the first two serve only where the user has no identity, as in CI.
    const std::string_view email = Lookup(environment_, "EMAIL");
    std::vector<Setting> settings = {
        {"user", "", "name", "Cordon worker"},
        {"user", "", "email", std::string(email.empty() ? "worker@cordon.invalid" : email)},
        {"safe", "", "directory", "*"}};
    std::ranges::move(UserSettingsForWorker(user_), std::back_inserter(settings));
    view_.mounts.push_back(
        {home / ".gitconfig", sandbox::Generated{FormatConfig(settings), Access::kWritable}});
    global_ignore_ = CORDON_TRY(CarryOverFile(home, "excludesfile", "ignore"));
    CORDON_TRY(CarryOverFile(home, "attributesfile", "attributes"));
    view_.environment["GIT_CONFIG_NOSYSTEM"] = "1";
    for (const char* name :
         {"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"}) {
      if (const auto value = Lookup(environment_, name); !value.empty()) {
        view_.environment[name] = value;
      }
    }
    return {};
  }

  View& view_;
  bool has_mounts_;
  bool may_move_;
  Path home_;
  Manifest& manifest_;
  const Environment& environment_;
  std::string& global_ignore_;
  Store store_;
  Config user_;
};

std::vector<journal::Control> ControlsOf(const Manifest& manifest) {
  using enum journal::ControlState;
  journal::Control git{"git_view", kNotRequested, "private git directory", "not a repository"};
  if (!manifest.checkouts.empty()) {
    git.state = kAttached;
    git.detail = manifest.lands ? "only the worktree's own branch can move" : "read-only";
  }
  journal::Control sweep{"sweep", kNotRequested, "closing sweep", "the worktree is read-only"};
  if (!manifest.bounds.writable.empty()) {
    sweep.state = kAttached;
    sweep.detail = fmt::format("{} protected patterns, and nested repositories",
                               manifest.bounds.protect.size() + manifest.bounds.obeyed.size());
  }
  return {git, sweep};
}

}  // namespace

Result<View> PlanView(const Worktree& worktree, const profile::Profile& profile,
                      const journal::Run& run, const Environment& environment, const Path& home,
                      const std::vector<Path>& untrusted) {
  CORDON_TRY(CheckNotLent(worktree.root, run));
  View view{.worktree = worktree, .run = run};
  Blueprint blueprint{CORDON_TRY(PlanBounds(worktree, profile, environment)), environment};
  blueprint.manifest.untrusted = untrusted;
  CORDON_TRY(ViewPlanner(view, blueprint, profile.containment, home).Plan());
  const Manifest& manifest = blueprint.manifest;
  view.controls = ControlsOf(manifest);
  std::ranges::transform(manifest.bounds.obeyed, std::back_inserter(view.also_protected),
                         EscapeGlob);
  view.blueprint = std::make_shared<Blueprint>(std::move(blueprint));
  return view;
}

}  // namespace cordon::worktree
