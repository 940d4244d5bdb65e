#include "git_files.h"

#include <algorithm>
#include <string>

#include "cordon/base/text.h"

namespace cordon::policy {
namespace {

GitFile ClassifyRelative(std::string_view relative, const Location& location) {
  const bool folds = location.letter_case == paths::Case::kFolded;
  const std::string path = fmt::format("/{}/", folds ? AsciiLower(relative) : relative);
  constexpr std::string_view kGitDirectory = "/.git/";
  const std::size_t at = path.find(kGitDirectory);
  if (at == std::string::npos) return GitFile::kNone;

  const std::string_view inner = std::string_view(path).substr(at + kGitDirectory.size());
  if (inner == "info/exclude/") return GitFile::kHousekeeping;
  if (location.fact->use == shell::Use::kRemove) {
    const bool nested_clone = inner.empty() && at > 0;
    return nested_clone || inner.ends_with(".lock/") ? GitFile::kHousekeeping : GitFile::kOther;
  }
  return inner == "config/" ? GitFile::kConfig : GitFile::kOther;
}

}  // namespace

GitFile ClassifyGitFile(const Location& location) {
  return std::max(ClassifyRelative(*location.fact->normal.relative, location),
                  ClassifyRelative(location.fact->alias, location));
}

bool ConfiguresGitHarmlessly(std::span<const shell::Command> commands) {
  const auto is_run_unasked = [](const std::string& word) {
    const std::string key = AsciiLower(word);
    return key == "core.hookspath" || key == "core.fsmonitor";
  };
  bool configures = false;
  for (const shell::Command& command : commands) {
    const std::vector<std::string>& words = command.words;
    if (words.size() < 2 || words[0] != "git" || words[1] != "config") continue;
    if (std::ranges::any_of(words, is_run_unasked)) return false;
    configures = true;
  }
  return configures;
}

}  // namespace cordon::policy
