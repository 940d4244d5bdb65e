#include "config.h"

#include <algorithm>

#include "cordon/paths/glob.h"
#include "tree.h"

namespace cordon::worktree {
namespace {

constexpr int kMaxIncludeDepth = 10;  // as in git
constexpr std::size_t kMaxConfigFiles = 1000;

// A pattern that ends in "/" stands for all below it.
bool ConditionMatches(std::string pattern, std::string_view text,
                      paths::Case letter_case = paths::Case::kSensitive) {
  if (pattern.ends_with('/')) pattern += "**";
  // A glob is relative and has no empty components, which paths and URLs do.
  const auto squeezed = [](std::string_view path) {
    return Path(path).relative_path().lexically_normal().native();
  };
  const auto glob = paths::Glob::Compile(squeezed(pattern));
  return glob && glob->Matches(squeezed(text), letter_case);
}

class ConfigLoader {
 public:
  ConfigLoader(const Repository* repository, const Config* local, const Environment& environment)
      : repository_(repository), local_(local), environment_(environment) {}

  Status Load(const Path& file, int depth = 0) {
    if (depth > kMaxIncludeDepth || config_.files.size() > kMaxConfigFiles) {
      return Fail("git's configuration has too many includes, at {}", file);
    }
    config_.files.push_back(file);
    auto settings = ParseConfig(CORDON_TRY(ReadUserFile(file)));
    if (!settings) return Fail("{}: {}", file, settings.error().message);
    for (const auto& [section, subsection, name, value] : *settings) {
      size_ += sizeof(Setting) + section.size() + subsection.size() + name.size() + value.size();
    }
    if (size_ > kMaxSettingsSize) {
      return Fail("git's configuration has too many settings, at {}", file);
    }
    for (Setting& setting : *settings) {
      const bool conditional = setting.section == "includeif";
      if (setting.name != "path" || (!conditional && setting.section != "include")) {
        config_.settings.push_back(std::move(setting));
        continue;
      }
      const Path included = ExpandPath(setting.value, file.parent_path(), environment_);
      if (!conditional || Holds(setting.subsection, file)) {
        CORDON_TRY(Load(included, depth + 1));
      } else {
        config_.files.push_back(included);  // a change of branch can bring it in
      }
    }
    return {};
  }

  Config& config() { return config_; }

 private:
  bool Holds(std::string_view condition, const Path& file) const {
    if (repository_ == nullptr) return false;
    const auto take = [&](std::string_view prefix) {
      const bool found = condition.starts_with(prefix);
      if (found) condition.remove_prefix(prefix.size());
      return found;
    };
    if (take("gitdir:")) return InGitDirectory(condition, file, paths::Case::kSensitive);
    if (take("gitdir/i:")) return InGitDirectory(condition, file, paths::Case::kFolded);
    if (take("onbranch:")) {
      return !repository_->branch.empty() &&
             ConditionMatches(std::string(condition), repository_->branch);
    }
    return take("hasconfig:remote.*.url:") &&
           std::ranges::any_of((local_ ? *local_ : config_).settings, [&](const Setting& setting) {
             return setting.Shape() == "remote.*.url" &&
                    ConditionMatches(std::string(condition), setting.value);
           });
  }

  bool InGitDirectory(std::string_view pattern, const Path& file, paths::Case letter_case) const {
    std::string whole(pattern);
    if (pattern.starts_with("~/") || pattern.starts_with("./")) {
      std::error_code ignored;
      const Path base = pattern.starts_with('~')
                            ? std::filesystem::canonical(Lookup(environment_, "HOME"), ignored)
                            : std::filesystem::canonical(file, ignored).parent_path();
      whole.replace(0, 1, base.native());
    } else if (!pattern.starts_with('/')) {
      whole.insert(0, "**/");
    }
    return ConditionMatches(whole, repository_->git_directory.native(), letter_case);
  }

  const Repository* repository_;
  const Config* local_;
  const Environment& environment_;
  Config config_;
  std::size_t size_ = 0;
};

}  // namespace

Result<Config> LoadRepositoryConfig(const Repository& repository, const Environment& environment) {
  ConfigLoader loader(&repository, nullptr, environment);
  CORDON_TRY(loader.Load(repository.common_directory / "config"));
  if (loader.config().IsTrue("extensions", "worktreeconfig")) {
    CORDON_TRY(loader.Load(repository.git_directory / "config.worktree"));
  }
  return std::move(loader.config());
}

Result<Config> LoadUserConfig(const std::optional<Repository>& repository, const Config& local,
                              const Environment& environment) {
  ConfigLoader loader(repository ? &*repository : nullptr, &local, environment);
  if (const std::string_view off = Lookup(environment, "GIT_CONFIG_NOSYSTEM");
      off.empty() || off == "0" || off == "false") {
    const std::string_view system = Lookup(environment, "GIT_CONFIG_SYSTEM");
    CORDON_TRY(loader.Load(system.empty() ? "/etc/gitconfig" : system));
  }
  if (const std::string_view global = Lookup(environment, "GIT_CONFIG_GLOBAL"); !global.empty()) {
    CORDON_TRY(loader.Load(global));
  } else {
    CORDON_TRY(loader.Load(UserConfigDirectory(environment) / "config"));
    CORDON_TRY(loader.Load(ExpandPath("~/.gitconfig", {}, environment)));
  }
  return std::move(loader.config());
}

Path UserConfigDirectory(const Environment& environment) {
  const Path base = Lookup(environment, "XDG_CONFIG_HOME");
  return (base.is_absolute() ? base : ExpandPath("~/.config", {}, environment)) / "git";
}

Path ExpandPath(std::string_view value, const Path& base, const Environment& environment) {
  if (!value.starts_with("~/")) return base / value;
  return fmt::format("{}{}", Lookup(environment, "HOME"), value.substr(1));
}

Result<std::string> ReadUserFile(const Path& path) {
  const auto file = Open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
  if (!file && !IsAbsence(file.error()) && file.error().code != EACCES) {
    return Failure(file.error());
  }
  if (!file || !S_ISREG(StampOf(file->get()).mode)) return "";
  auto text = ReadAll(file->get(), kMaxConfigSize);
  if (!text) return Fail("{}: {}", path, text.error().message);
  return text;
}

}  // namespace cordon::worktree
