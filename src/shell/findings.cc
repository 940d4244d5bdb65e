#include "findings.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "characters.h"
#include "cordon/base/text.h"

namespace cordon::shell {
namespace {

constexpr std::size_t kMaxUnknowns = 32;
// Each pattern costs the caller a search of the tree.
constexpr int kMaxPatterns = 128;
constexpr std::size_t kMaxSubjectLength = 80;

// A pattern such as `pus?` can turn into a subcommand or an option. One with a dot or slash cannot.
bool MayBecomeKeyword(const Field& field) {
  return (field.Has(Piece::Kind::kBare) || field.Has(Piece::Kind::kMatch)) &&
         field.text().find_first_of("./") == std::string_view::npos;
}

// The shortest leading components of `path` that are a key of `paths`.
template <typename Paths>
auto FindAbove(const Paths& paths, std::string_view path) {
  for (std::size_t end = 0; end < std::min<std::size_t>(path.size(), PATH_MAX);) {
    end = path.find('/', end + 1);
    const auto found = paths.find(path.substr(0, end));
    if (found != paths.end()) return found;
  }
  return paths.end();
}

std::string WithoutDots(std::string_view path) {
  std::string plain = path.starts_with('/') ? "/" : "";
  for (const std::string_view name : Split(path, '/')) {
    if (name.empty() || name == ".") continue;
    plain.append(plain.empty() || plain == "/" ? "" : "/").append(name);
  }
  return plain;
}

}  // namespace

void Findings::AddCommand(std::string_view name, Fields fields, bool takes_files) {
  if (!budget_.Spend(kObjectCost + name.size())) return;
  Command command;
  command.words.reserve(fields.size());
  command.words.emplace_back(name);
  if (!fields.front().BaseName() || fields.front().Splits()) command.certain = 0;
  std::size_t length = name.size();
  for (const Field& field : fields.subspan(1)) {
    const std::string_view word = field.text();
    if (!budget_.Spend(kObjectCost + word.size())) return;
    // What xargs appends has no text.
    if (word.empty() && !field.literal()) {
      command.certain = command.certain.value_or(length);
      continue;
    }
    if (field.Has(Piece::Kind::kUnknown)) {
      command.certain = command.certain.value_or(length + 1 + field.Certain().size());
    } else if (!takes_files && MayBecomeKeyword(field)) {
      command.certain = command.certain.value_or(length + 1 + field.Lead().size());
    }
    command.words.emplace_back(word);
    length += 1 + word.size();
  }
  analysis_.commands.push_back(std::move(command));
}

void Findings::AddTarget(const Field& file, Use use, const State& state) {
  if (file.Is("") || (file.Is("/dev/null") && use != Use::kRemove)) return;
  if (file.Has(Piece::Kind::kPipe) && file.pieces().size() == 1) return;
  const std::optional<FileName> name = file.AsFileName();
  const bool changes = use != Use::kRead;
  if (changes && (!name || (name->pattern && MayMatchUnseen(name->path)))) {
    AddUnknown("which file '{}' changes", file.text().empty() ? "xargs" : file.text());
  }
  if (!name) {
    if (changes && !file.Within().empty()) AddPath({std::string(file.Within()), Use::kWrite});
    return;
  }
  if (name->anchored) {
    AddPath({name->path, use, name->pattern});
    return;
  }
  for (const Place& place : state.places()) AddRelative(*name, use, place);
}

void Findings::AddRelative(const FileName& name, Use use, const Place& place) {
  const bool changes = use != Use::kRead;
  // For a shell on Windows, a leading backslash starts from the top of the drive.
  const bool rooted = name.path.starts_with('\\') && !name.pattern && place.directory != ".";
  if (changes && (rooted || place.directory.empty())) {
    AddUnknown("the directory in which '{}' is changed", name.path);
  }
  if (place.directory.empty() || (!changes && !place.if_missing.empty())) return;
  AddPath({PathFrom(place.directory, name), use, name.pattern, std::string(place.if_missing)});
}

void Findings::AddPath(Target target) {
  const Budget::Level level(budget_);
  if (!level || !budget_.Spend(kObjectCost + target.path.size() + target.if_missing.size())) return;
  if (target.use != Use::kRead) FollowLinks(target);
  if (target.use == Use::kWrite && MayReopenInput(target.path)) {
    AddUnknown("which open file '{}' opens again for writing", target.path);
  }
  if (target.use == Use::kWrite && !target.pattern) written_ = true;
  if (target.use == Use::kRemove) removed_.insert(CollapseDots(target.path));
  std::string key = target.path + '\0' + target.if_missing;
  key += {static_cast<char>(target.use), static_cast<char>(target.pattern)};
  if (!seen_targets_.insert(std::move(key)).second) return;
  if (target.pattern && ++patterns_ > kMaxPatterns) {
    AddUnknown("which files '{}' matches, after so many other patterns", target.path);
    return;
  }
  analysis_.targets.push_back(std::move(target));
}

void Findings::FollowLinks(const Target& target) {
  if (links_.empty()) return;
  std::string path = WithoutDots(target.path);
  auto link = FindAbove(links_, path);
  if (link == links_.end()) link = FindAbove(links_, path = CollapseDots(path));
  if (link == links_.end()) return;
  const std::string rest = path.substr(link->first.size());
  if (rest.empty() && target.use == Use::kRemove && !target.path.ends_with('/')) return;
  AddUnknown("where the new link '{}' leads when it is written through", link->first);
  if (link->second.empty()) return;
  // Out of the table while it is followed, a link cannot lead back to itself.
  auto followed = links_.extract(link);
  AddPath({followed.mapped() + rest, target.use, target.pattern, target.if_missing});
  links_.insert(std::move(followed));
}

// Whether the shell may match files that a search of the tree as it is now would not find.
bool Findings::MayMatchUnseen(std::string_view pattern) const {
  const bool in_directory =
      pattern.find('/', pattern.find_first_of("*?[")) != std::string_view::npos;
  // zsh, and bash with `globstar`, take "**" for any number of directories.
  return unusual_patterns_ || Contains(pattern, "**") || !links_.empty() ||
         (written_ && in_directory);
}

// Opening /dev/fd/N opens the file anew, with whatever access is asked for.
bool Findings::MayReopenInput(std::string_view path) const {
  if (!file_as_input_ || (!Contains(path, "fd/") && !Contains(path, "/std"))) return false;
  const std::string plain = CollapseDots(path);
  if (!Contains(plain, "dev/") && !Contains(plain, "proc/")) return false;
  return input_renumbered_ || !IsAmong(plain, "/dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2");
}

void Findings::AddUnknown(fmt::format_string<std::string> what, std::string_view subject) {
  if (analysis_.unknowns.size() == kMaxUnknowns) return;
  std::string phrase = fmt::format(what, Abbreviate(subject, kMaxSubjectLength));
  if (std::ranges::count(analysis_.unknowns, phrase) == 0) {
    analysis_.unknowns.push_back(std::move(phrase));
  }
}

std::vector<std::string> Findings::Keys(const Field& file, const State& state) {
  std::vector<std::string> keys;
  const std::optional<FileName> name = file.AsFileName();
  for (const Place& place : state.places()) {
    if (!name || (place.directory.empty() && !name->anchored)) continue;
    if (!budget_.Spend(place.directory.size() + name->path.size())) break;
    keys.push_back(CollapseDots(PathFrom(place.directory, *name)));
  }
  return keys;
}

void Findings::NoteLink(const Field& link, const Field& target, const State& state) {
  const std::optional<FileName> name = target.AsFileName();
  for (std::string& key : Keys(link, state)) {
    const std::size_t slash = key.rfind('/');
    const std::string directory = slash == std::string::npos ? "." : key.substr(0, slash + 1);
    links_[std::move(key)] = name && !name->pattern ? PathFrom(directory, *name) : "";
  }
}

void Findings::NoteAuthored(const Field& file, const State& state) {
  for (std::string& key : Keys(file, state)) authored_.insert(std::move(key));
}

void Findings::NoteMove(const Field& source, const Field& destination, const State& state) {
  if (Authored(source, state)) NoteAuthored(destination, state);
  for (const std::string& key : Keys(source, state)) {
    const auto below = links_.lower_bound(key);
    if (below != links_.end() && below->first.starts_with(key)) {
      NoteLink(destination, Field::Unknown("", false), state);
    }
  }
}

bool Findings::Authored(const Field& file, const State& state) {
  return !authored_.empty() && std::ranges::any_of(Keys(file, state), [&](const std::string& key) {
    return authored_.contains(key);
  });
}

bool Findings::Removed(std::string_view directory) {
  return FindAbove(removed_, directory) != removed_.end();
}

}  // namespace cordon::shell
