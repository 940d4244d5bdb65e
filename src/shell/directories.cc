#include <algorithm>
#include <climits>
#include <utility>

#include "characters.h"
#include "interpreter.h"
#include "options.h"

namespace cordon::shell {
namespace {

// The directory that `operand` names from `place`, or empty.
std::string_view Destination(const Field& operand, const Place& place, bool logical,
                             Budget& budget) {
  const std::optional<FileName> name = operand.AsFileName();
  if (!name || name->pattern || (place.directory.empty() && !name->anchored)) return {};
  if (name->path.empty()) return place.directory;
  std::string path = PathFrom(place.directory, *name);
  if (path.size() >= PATH_MAX) return {};
  return budget.Keep(logical ? CollapseDots(path) : std::move(path));
}

// Made directories are kept among the variables, under names that no variable can have, so that
// they too are forgotten when a branch may not have run.
std::string MadeKey(std::string_view directory) {
  return '/' + std::string(directory);
}

bool IsAbove(std::string_view directory, std::string_view other) {
  return directory == "." || directory == "~" || directory == "/" || directory.ends_with("..") ||
         (other.starts_with(directory) &&
          (other.size() == directory.size() || other[directory.size()] == '/'));
}

struct DirectoryChange {
  std::string_view builtin;
  // None for `cd -` and popd.
  std::optional<Field> operand;
  bool logical = true;
};

// Whatever is not followed, such as `pushd +1`, has an unknown operand.
DirectoryChange ReadDirectoryChange(Fields fields, const Field& home) {
  DirectoryChange change{.builtin = fields.front().text()};
  Fields rest = fields.subspan(1);
  for (; !rest.empty() && IsAmong(rest.front().text(), "-L -P -e --"); rest = rest.subspan(1)) {
    if (rest.front().Is("-P")) change.logical = false;
  }
  if (rest.empty() && change.builtin == "popd") return change;
  if (rest.size() == 1 && rest.front().Is("-")) return change;
  if (rest.empty() && change.builtin == "cd") {
    change.operand = home;
  } else if (rest.size() == 1 && change.builtin != "popd" &&
             !rest.front().text().starts_with('-') && !rest.front().text().starts_with('+')) {
    change.operand = rest.front();
  } else {
    change.operand = Field::Unknown("", false);
  }
  return change;
}

Place Move(const Place& from, const DirectoryChange& change, Budget& budget) {
  Place to = from;
  to.previous = from.directory;
  if (change.operand) {
    to.directory = Destination(*change.operand, from, change.logical, budget);
  } else {
    to.directory = change.builtin == "popd" ? from.pushed : from.previous;
  }
  if (change.builtin == "pushd") to.pushed = from.directory;
  if (change.builtin == "popd" || to.directory.empty()) to.pushed = {};
  to.physical = !change.logical;
  return to;
}

}  // namespace

Outcome Interpreter::ChangeDirectory(Fields fields, const State& state) {
  const std::optional<Pieces> home = ValueOf("HOME", "~", state);
  DirectoryChange change =
      ReadDirectoryChange(fields, home ? Field(*home, budget_) : Field::Unknown("~", false));
  const bool steered =
      change.operand ? disturbed_.contains("CDPATH") && !change.operand->text().starts_with('/')
                     : disturbed_.contains("OLDPWD") || disturbed_.contains("DIRSTACK");
  if (steered) change.operand = Field::Unknown("", false);

  std::vector<Place> entered;
  std::vector<Place> stayed;
  for (Place from : state.places()) {
    DirectoryChange here = change;
    here.logical &= !from.physical && !disturbed_.contains("-P");
    const Place to = Move(from, here, budget_);
    entered.push_back(to);
    const bool exists = !change.operand || IsAbove(to.directory, from.directory) ||
                        state.Find(MadeKey(to.directory)) != nullptr;
    if (exists && !to.directory.empty()) continue;
    if (from.if_missing.empty() && !findings_.Removed(to.directory)) from.if_missing = to.directory;
    stayed.push_back(from);
  }
  Outcome outcome(state);
  outcome.success.SetPlaces(std::move(entered));
  outcome.success.ForgetMatches();
  if (stayed.empty()) return Outcome(outcome.success);
  outcome.failure.SetPlaces(std::move(stayed));
  return outcome;
}

State EnterDirectory(const Field& directory, State state, Budget& budget) {
  std::vector<Place> entered;
  for (const Place& from : state.places()) {
    entered.push_back({.directory = Destination(directory, from, false, budget),
                       .if_missing = from.if_missing,
                       .physical = true});
  }
  state.SetPlaces(std::move(entered));
  return state;
}

void NoteDirectoriesMade(Fields arguments, Outcome& outcome, Budget& budget) {
  const Options options(arguments, {"m", "mode"});
  if (options.Has("m mode help version")) return;
  State state = outcome.success;
  for (const Field& directory : options.operands()) {
    if (Contains(directory.text(), "/") && !options.Has("p parents")) continue;
    const std::string_view made = Destination(directory, state.places().front(), true, budget);
    if (!made.empty()) state.Bind(budget.Keep(MadeKey(made)), {});
  }
  outcome = Outcome(state);
}

}  // namespace cordon::shell
