#include <algorithm>
#include <utility>

#include "characters.h"
#include "interpreter.h"
#include "options.h"

namespace cordon::shell {
namespace {

// The scripts that put a toolchain on PATH, which are as much part of it as its programs.
bool IsActivationScript(const Field& file) {
  const std::string_view text = file.text();
  return file.AsFileName() && (text.ends_with("bin/activate") || text.ends_with(".cargo/env") ||
                               text.ends_with("Scripts/activate") || text.ends_with("/nvm.sh"));
}

// The words that a builtin takes for the names of variables to change.
std::vector<Field> AssignedNames(std::string_view builtin, Fields arguments) {
  if (builtin == "printf") return Options(arguments, {"v"}, Order::kOptionsFirst).Values("v");
  if (builtin == "wait") return Options(arguments, {"p"}).Values("p");
  const Options options(arguments, {builtin == "read" ? "adinNptu" : "CcdnOsu"});
  std::vector<Field> names = options.operands();
  std::ranges::copy(options.Values("a"), std::back_inserter(names));
  return names;
}

}  // namespace

// Does nothing for a command that is no builtin.
Outcome Interpreter::RunBuiltin(Fields fields, State state, Streams& streams) {
  const std::string_view name = fields.front().text();
  Fields arguments = fields.subspan(1);
  if (IsAmong(name, "cd pushd popd")) return ChangeDirectory(fields, state);
  if (IsAmong(name, "exit return break continue")) return Leave(fields, std::move(state));
  if (IsAmong(name, "eval source .") && !arguments.empty() && arguments.front().Is("--")) {
    arguments = arguments.subspan(1);
  }
  if (name == "eval") return RunScript(JoinFields(arguments, budget_), state);
  if (IsAmong(name, "source .") && !arguments.empty()) {
    const Field& file = arguments.front();
    if (file.Is("/dev/stdin") && streams.input) return RunScript(*streams.input, state);
    findings_.AddTarget(file, Use::kRead, state);
    if (!IsActivationScript(file) || findings_.Authored(file, state)) {
      findings_.AddUnknown("the commands in the file '{}'", file.text());
    }
    return Outcome(state);
  }
  if (name == "pwd") {
    const std::optional<Pieces> directory = ValueOf("PWD", "$(pwd)", state);
    if (directory && arguments.empty()) streams.output = Field(*directory, budget_);
    return Outcome(state);
  }
  RunVariableBuiltin(fields, state);
  RunSettingBuiltin(fields, state);
  return Outcome(state);
}

void Interpreter::RunVariableBuiltin(Fields fields, State& state) {
  const std::string_view name = fields.front().text();
  const Fields arguments = fields.subspan(1);
  if (IsAmong(name, "export declare typeset local readonly")) {
    Declare(fields, state);
  } else if (IsAmong(name, "let test [")) {
    for (const Field& argument : arguments) {
      CheckSubscripts(argument.Certain());
      if (name == "let") ForgetNamesIn(argument.text(), state);
    }
  } else if (IsAmong(name, "read unset getopts mapfile readarray wait printf")) {
    for (const Field& variable : AssignedNames(name, arguments)) {
      CheckSubscripts(variable.Certain());
      if (!variable.literal()) state.ForgetVariables();
      SetVariable(LeadingName(variable.text()), Field::Unknown("", false), state);
    }
    if (IsAmong(name, "mapfile readarray") && Options(arguments, {"CcdnOsu"}).Has("C")) {
      findings_.AddUnknown("the commands that {} calls back", name);
    }
  }
}

void Interpreter::RunSettingBuiltin(Fields fields, State& state) {
  const std::string_view name = fields.front().text();
  if (!IsAmong(name, "trap alias shift set shopt hash enable compgen fc dirs")) return;
  const Options options(fields.subspan(1), {}, Order::kOptionsFirst);
  if (name == "trap") SetTrap(options.operands(), state);
  if (name == "shift") state.arguments = nullptr;
  if (name == "dirs" && options.Has("c")) disturbed_.insert("DIRSTACK");
  if (IsAmong(name, "set shopt")) SetShellOptions(fields, state);
  for (const Field& operand : options.operands()) {
    if (name != "alias" || (operand.literal() && !Contains(operand.text(), "="))) continue;
    findings_.AddUnknown("where the alias '{}' is used", operand.text());
    RunScript(Field(operand.text().substr(operand.text().find('=') + 1)), state);
  }
  if (name == "fc" || (name == "enable" && !options.operands().empty()) ||
      (name == "hash" && options.Has("p")) || (name == "compgen" && options.Has("C F W"))) {
    findings_.AddUnknown("the commands that {} leads to", name);
  }
}

void Interpreter::SetShellOptions(Fields fields, State& state) {
  const Options options(fields.subspan(1), {"o"});
  const auto mentions = [&](std::string_view words) {
    return std::ranges::any_of(fields,
                               [&](const Field& field) { return IsAmong(field.text(), words); });
  };
  if (!options.operands().empty() || mentions("--")) state.arguments = nullptr;
  if (options.Has("P") || mentions("physical")) disturbed_.insert("-P");
  if (mentions("cdable_vars")) disturbed_.insert("CDPATH");
  if (mentions("dotglob nocaseglob globskipdots")) findings_.NoteUnusualPatterns();
  const bool unknown_option = !mentions("--") && !std::ranges::all_of(fields, &Field::literal);
  if (unknown_option || options.Has("k H") || mentions("keyword histexpand braceexpand +B")) {
    findings_.AddUnknown("how bash reads commands after '{}'", JoinFields(fields, budget_).text());
  }
}

void Interpreter::SetTrap(Fields arguments, const State& state) {
  if (arguments.empty() || (arguments.size() == 1 && !arguments.front().Splits())) return;
  if (arguments.front().Is("-") || arguments.front().Is("")) return;
  traps_.push_back({arguments.front(), state});
  // These run between commands, and so can change the directory or a variable under any of them.
  const std::string_view script = arguments.front().text();
  const bool steers = Contains(script, "cd") || Contains(script, "=") || Contains(script, "pushd");
  for (const Field& event : arguments.subspan(1)) {
    if (steers && !event.Is("EXIT") && !event.Is("0")) {
      findings_.AddUnknown("when the trap '{}' runs", script);
    }
  }
}

Outcome Interpreter::Leave(Fields fields, State state) {
  const std::string_view name = fields.front().text();
  // Out of place or with a wrong argument, these complain and the script goes on.
  const bool in_place = name == "exit" || (name == "return" ? calls_ > 0 : loops_ > 0);
  if (!in_place) return Outcome(state);
  std::optional<State>& landing = name == "exit" ? exits_ : jumps_;
  if (!state.left) landing = landing ? Merge(*landing, state) : state;
  state.left |= fields.size() == 1 || (fields.size() == 2 && IsNumber(fields.back().text()));
  return Outcome(state);
}

}  // namespace cordon::shell
