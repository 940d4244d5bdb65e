#include <algorithm>
#include <charconv>
#include <utility>

#include "characters.h"
#include "interpreter.h"

namespace cordon::shell {
namespace {

// They change what the shell does with later words.
constexpr std::string_view kSteeringVariables = "IFS HOME PWD OLDPWD CDPATH DIRSTACK";
// Bash sets these itself.
constexpr std::string_view kChangingVariables =
    "_ PWD OLDPWD DIRSTACK REPLY OPTARG OPTIND MAPFILE COPROC RANDOM SRANDOM SECONDS LINENO UID "
    "EUID "
    "PPID PIPESTATUS FUNCNAME GROUPS HISTCMD EPOCHSECONDS EPOCHREALTIME SHELLOPTS";
// Programs run these as commands.
constexpr std::string_view kCommandVariables =
    "EDITOR VISUAL PAGER GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_PAGER GIT_SSH_COMMAND "
    "GIT_EXTERNAL_DIFF "
    "PROMPT_COMMAND";
// These make a shell, or git, run code that the line does not show.
constexpr std::string_view kCodeVariables =
    "BASH_ENV BASH_ALIASES BASH_CMDS BASHOPTS ZDOTDIR GIT_CONFIG_PARAMETERS GIT_CONFIG_COUNT";

bool HasSubstitution(std::string_view text) {
  return Contains(text, "$(") || Contains(text, "`");
}

}  // namespace

std::optional<Pieces> Interpreter::ValueOf(std::string_view name, std::string_view source,
                                           const State& state) {
  if (IsNumber(name)) {
    std::size_t index = 0;
    std::from_chars(name.begin(), name.end(), index);
    if (!state.arguments || index == 0) return std::nullopt;
    return index <= state.arguments->size() ? (*state.arguments)[index - 1].pieces() : Pieces(1);
  }
  if (!follows_variables_) return std::nullopt;
  if (const Pieces* value = state.Find(name)) return *value;
  if (disturbed_.contains(name)) return std::nullopt;
  if (name == "HOME") return Pieces{{Piece::Kind::kPlace, source, "~"}};
  if (name == "PWD" && state.places().size() == 1 && !state.places().front().directory.empty()) {
    return Pieces{{Piece::Kind::kPlace, source, state.places().front().directory}};
  }
  return std::nullopt;
}

void Interpreter::SetVariable(std::string_view name, const Field& value, State& state) {
  CheckSubscripts(value.text().substr(0, value.Certain().size()));
  const bool followed = (!disturbed_.contains(name) || name == "HOME") &&
                        !IsAmong(name, kChangingVariables) && !name.starts_with("BASH");
  if (IsAmong(name, kSteeringVariables)) disturbed_.insert(name);
  if (name == "GLOBIGNORE") findings_.NoteUnusualPatterns();
  if (IsAmong(name, kCodeVariables) || (name == "PS4" && HasSubstitution(value.text()))) {
    findings_.AddUnknown("the commands that setting {} leads to", name);
  }
  state.Forget(name);
  if (IsAmong(name, kCommandVariables)) RunScript(value, state);
  if (!followed || (value.Has(Piece::Kind::kUnknown) && value.Lead().empty())) return;
  if (!value.Has(Piece::Kind::kBare)) {
    state.Bind(name, value.pieces());
    return;
  }
  // A loop over a pattern, whose matches are relative to the directory that the loop began in.
  const std::optional<FileName> file = value.AsFileName();
  if (file && !value.Has(Piece::Kind::kPlace)) {
    state.Bind(name, {{Piece::Kind::kMatch, value.text(), budget_.Keep(file->path)}});
  }
}

void Interpreter::Assign(const Field& assignment, State& state) {
  const std::string_view lead = assignment.Lead();
  const std::string_view name = LeadingName(lead);
  if (name.empty()) return;
  const std::string_view rest = lead.substr(name.size());
  if (rest.starts_with('=') && !assignment.Has(Piece::Kind::kBare)) {
    SetVariable(name, assignment.After(name.size() + 1), state);
    return;
  }
  CheckSubscripts(lead);
  const Pieces* old = state.Find(name);
  if (old == nullptr || !rest.starts_with("+=")) {
    SetVariable(name, Field::Unknown(assignment.text(), false), state);
    return;
  }
  Pieces value = *old;
  std::ranges::copy(assignment.After(name.size() + 2).pieces(), std::back_inserter(value));
  SetVariable(name, Field(std::move(value), budget_), state);
}

// Arithmetic can assign to any variable that it names, and it evaluates their values in turn.
void Interpreter::ForgetNamesIn(std::string_view text, State& state) {
  while (!text.empty()) {
    const std::string_view name = LeadingName(text);
    text.remove_prefix(std::max<std::size_t>(name.size(), 1));
    if (name.empty()) continue;
    if (IsAmong(name, kSteeringVariables)) disturbed_.insert(name);
    const Pieces* value = state.Find(name);
    if (value == nullptr) continue;
    const bool assigns = std::ranges::any_of(*value, [&](const Piece& piece) {
      return budget_.Spend(piece.text.size()) && Contains(piece.text, "=");
    });
    if (assigns) {
      state.ForgetVariables();
      return;
    }
    state.Forget(name);
  }
}

// Wherever bash takes text as a variable's name or as arithmetic, 'a[$(command)]' runs the command.
void Interpreter::CheckSubscripts(std::string_view text) {
  for (auto at = text.find('['); at != std::string_view::npos; at = text.find('[', at + 1)) {
    if (at == 0 || !IsNameCharacter(text[at - 1])) continue;
    if (HasSubstitution(text.substr(at, text.rfind(']') - at))) {
      findings_.AddUnknown("the commands in the subscript of '{}'", text);
    }
    return;
  }
}

void Interpreter::Declare(Fields fields, State& state) {
  const std::string_view builtin = fields.front().text();
  // An attribute such as -i or -l changes what assignments do, and -n which variable they reach.
  bool attributes = false;
  for (const Field& field : fields.subspan(1)) {
    const std::string_view name = LeadingName(field.Lead());
    if (field.literal() && name.empty()) {
      attributes |= field.text().find_first_not_of("-+xgpf") != std::string_view::npos;
      if (builtin != "export" && Contains(field.text(), "n")) follows_variables_ = false;
    } else if (!field.literal() && !Contains(field.Lead(), "=")) {
      state.ForgetVariables();
    } else {
      if (attributes) disturbed_.insert(name);
      DeclareVariable(builtin, field, state);
    }
  }
}

void Interpreter::DeclareVariable(std::string_view builtin, const Field& field, State& state) {
  const std::string_view name = LeadingName(field.Lead());
  const bool local = IsAmong(builtin, "local declare typeset");
  // With -a, a quoted list is expanded like one that is not.
  if (Contains(field.Lead(), "=(") && HasSubstitution(field.Lead())) {
    findings_.AddUnknown("the commands in '{}'", field.text());
  }
  if (field.text() != name || local) Assign(field, state);
  if (builtin == "readonly") disturbed_.insert(name);
  if (local && calls_ > 0) locals_.push_back(name);
  if (builtin == "local" && calls_ == 0) state.Forget(name);
}

}  // namespace cordon::shell
