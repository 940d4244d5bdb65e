#include "protection.h"

#include <strings.h>

#include <algorithm>
#include <cctype>

#include "cordon/base/json.h"
#include "cordon/base/text.h"

namespace cordon::worktree {
namespace {

constexpr std::string_view kGlobCharacters = "*?[\\";
constexpr auto kAnyCase = paths::Case::kFolded;

bool AnyGlobCovers(const std::vector<paths::Glob>& globs, std::string_view path) {
  return std::ranges::any_of(globs, [&](const auto& glob) { return glob.Covers(path, kAnyCase); });
}

bool AnyDirectoryHolds(const std::vector<std::string>& directories, std::string_view path) {
  return std::ranges::any_of(directories,
                             [&](const auto& directory) { return IsAtOrBelow(path, directory); });
}

bool EndsInAnyCase(std::string_view name, std::string_view suffix) {
  return name.size() >= suffix.size() &&
         ::strncasecmp(&name[name.size() - suffix.size()], suffix.data(), suffix.size()) == 0;
}

}  // namespace

std::string EscapeGlob(std::string_view path) {
  std::string glob;
  for (const char c : path) {
    if (kGlobCharacters.find(c) != std::string_view::npos) glob += '\\';
    glob += c;
  }
  return glob;
}

Refusal RefuseProtected(std::string_view path) {
  return {"protected-path", fmt::format("{} is protected, since host tools run or obey it", path),
          fmt::format("[worktree] unprotect = [{}]", Dump(EscapeGlob(path)))};
}

Refusal RefuseHidden(std::string_view path) {
  return {"hidden-path", fmt::format("{} is hidden", path)};
}

Result<Protection> Protection::Compile(const Bounds& bounds) {
  Protection protection(bounds);
  for (const std::string& pattern : bounds.protect) {
    protection.protect_.push_back(CORDON_TRY(paths::Glob::Compile(pattern)));
    CORDON_TRY(protection.NoteFirstName(pattern));
  }
  for (const std::string& pattern : bounds.unprotect) {
    protection.unprotect_.push_back(CORDON_TRY(paths::Glob::Compile(pattern)));
  }
  return protection;
}

Status Protection::NoteFirstName(std::string_view pattern) {
  std::string_view name = "*";
  for (const std::string_view component : Split(pattern, '/')) {
    if (component.empty() || component == "." || component == "**") continue;
    name = component;
    break;
  }
  const std::size_t special = name.find_last_of(kGlobCharacters);
  const bool ascii = std::ranges::all_of(name, [](unsigned char c) { return c < 0x80; });
  if (ascii && special == std::string_view::npos) {
    first_names_.insert(AsciiLower(name));
    first_letters_.set(std::tolower(name.front())).set(std::toupper(name.front()));
  } else if (ascii && special == 0 && name.front() == '*' && name.size() > 1) {
    first_suffixes_.emplace_back(name.substr(1));
  } else {
    first_patterns_.push_back(CORDON_TRY(paths::Glob::Compile(name)));
  }
  return {};
}

bool Protection::IsNotable(std::string_view name) const {
  if (name.empty()) return false;
  // Some letters outside ASCII fold to ones inside it.
  if (std::ranges::any_of(name, [](unsigned char c) { return c >= 0x80; })) return true;
  return (first_letters_[name.front()] && first_names_.contains(AsciiLower(name))) ||
         std::ranges::any_of(first_suffixes_,
                             [&](const auto& suffix) { return EndsInAnyCase(name, suffix); }) ||
         AnyGlobCovers(first_patterns_, name);
}

bool Protection::LeadsToProtected(std::string_view path) const {
  for (const std::string& pattern : bounds_->protect) {
    for (std::string part = ParentOf(pattern); !part.empty(); part = ParentOf(part)) {
      if (NameOf(part) == "**") continue;
      const auto glob = paths::Glob::Compile(part);
      if (glob && glob->Matches(path, kAnyCase)) return true;
    }
  }
  return false;
}

bool Protection::IsProtected(std::string_view path, std::uint32_t mode) const {
  const bool on_the_way = S_ISLNK(mode) || S_ISDIR(mode);
  const bool obeyed = std::ranges::any_of(bounds_->obeyed, [&](const std::string& other) {
    return IsAtOrBelow(path, other) || (on_the_way && IsAtOrBelow(other, path));
  });
  const bool listed =
      std::ranges::any_of(Split(path, '/'), [&](auto name) { return IsNotable(name); }) &&
      (AnyGlobCovers(protect_, path) || (on_the_way && LeadsToProtected(path)));
  return (obeyed || listed) && !IsExempt(path);
}

bool Protection::IsExempt(std::string_view path) const {
  return AnyGlobCovers(unprotect_, path);
}

bool Protection::IsWritable(std::string_view path) const {
  return AnyDirectoryHolds(bounds_->writable, path);
}

bool Protection::IsHidden(std::string_view path) const {
  return AnyDirectoryHolds(bounds_->hidden, path);
}

std::optional<Refusal> Protection::JudgeChange(std::string_view path, std::uint32_t mode) const {
  // A file named HEAD makes a bare repository of its directory, whose config git would then obey.
  if (IsProtected(path, mode) || (mode != 0 && NameOf(path) == "HEAD" && !IsExempt(path))) {
    return RefuseProtected(path);
  }
  if (IsHidden(path)) return RefuseHidden(path);
  if (IsWritable(path)) return std::nullopt;
  Json wider = bounds_->writable;
  wider.push_back(path);
  return Refusal{"unwritable-path", fmt::format("{} is not writable", path),
                 fmt::format("[worktree] writable = {}", Dump(wider))};
}

}  // namespace cordon::worktree
