#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "budget.h"
#include "field.h"
#include "findings.h"
#include "state.h"
#include "syntax.h"

namespace cordon::shell {

// The text on a simple command's standard input and output, where that is known.
struct Streams {
  std::optional<Field> input;
  std::optional<Field> output;
  // Something reads the output, so it is worth working out.
  bool captured = false;
};

// Runs a script in the abstract: it takes every branch, and keeps only what is true on all of them.
class Interpreter {
 public:
  Interpreter(Budget& budget, Findings& findings) : budget_(budget), findings_(findings) {}

  // control.cc
  void RunLine(std::string_view line);
  // In the current shell, as eval does.
  Outcome RunScript(const Field& script, const State& state);

  // commands.cc
  // As a program: no function or builtin is looked for.
  void RunProgram(Fields fields, const State& state, Streams& streams);

  // variables.cc
  // Takes "name=value".
  void Assign(const Field& assignment, State& state);

  Budget& budget() { return budget_; }
  Findings& findings() { return findings_; }

 private:
  struct Function {
    std::shared_ptr<const Node> body;
    State at_definition;
    bool called = false;
    bool running = false;
  };

  struct Trap {
    Field script;
    State at_definition;
  };

  // control.cc
  Outcome Run(const Node& node, State state, Streams& streams);
  Outcome Run(const Node& node, const State& state);
  Outcome RunCompound(const Node& node, State state);
  Outcome RunAndOr(const Node& node, const State& state);
  Outcome RunPipeline(const Node& node, const State& state);
  Outcome RunIf(const Node& node, State state);
  Outcome RunCase(const Node& node, const State& state);
  Outcome RunFor(const Node& node, State state);
  State RunForItem(const Node& node, const Field& item, const State& state);
  template <typename Pass>
  State Repeat(State state, Pass pass);
  template <typename Body>
  State CatchJumps(Body body);
  Outcome CallFunction(Function& function, Fields arguments, State state);
  void RunDeferred(const State& at_end);

  // commands.cc
  Outcome RunSimple(const Node& node, State state, Streams& streams);
  Outcome Dispatch(Fields fields, const State& state, Streams& streams);
  bool ApplyRedirects(const Node& node, State& state, Streams& streams);
  bool RedirectToFile(const Redirect& redirect, const Field& file, const State& state);

  // expand.cc
  void Expand(const Word& word, State& state, std::vector<Field>& fields);
  Field ExpandWhole(const Word& word, State& state);
  Pieces Substitute(const Word& word, State& state);
  void SubstituteVariable(const Part& part, const State& state, Pieces& pieces);
  void SubstituteOutput(const Part& part, const State& state, Pieces& pieces);
  void SubstituteComputed(const Part& part, State& state, Pieces& pieces);
  void ExpandTilde(Pieces& pieces, std::size_t index, const State& state);
  void SplitFields(const Pieces& pieces, std::vector<Field>& fields);

  // variables.cc
  std::optional<Pieces> ValueOf(std::string_view name, std::string_view source, const State& state);
  void SetVariable(std::string_view name, const Field& value, State& state);
  void ForgetNamesIn(std::string_view text, State& state);
  void CheckSubscripts(std::string_view text);
  void Declare(Fields fields, State& state);
  void DeclareVariable(std::string_view builtin, const Field& field, State& state);

  // builtins.cc
  Outcome RunBuiltin(Fields fields, State state, Streams& streams);
  void RunVariableBuiltin(Fields fields, State& state);
  void RunSettingBuiltin(Fields fields, State& state);
  void SetShellOptions(Fields fields, State& state);
  void SetTrap(Fields arguments, const State& state);
  Outcome Leave(Fields fields, State state);

  // directories.cc
  Outcome ChangeDirectory(Fields fields, const State& state);

  Budget& budget_;
  Findings& findings_;
  std::multimap<std::string_view, Function> functions_;
  std::vector<Trap> traps_;
  // Variables whose changes are not followed, or that change how the shell itself behaves.
  std::set<std::string_view> disturbed_;
  bool follows_variables_ = true;
  // The states in which control leaves the enclosing loops and functions, and the shell.
  std::optional<State> jumps_;
  std::optional<State> exits_;
  int loops_ = 0;
  int calls_ = 0;
  int catchers_ = 0;
  // Of the running functions.
  std::vector<std::string_view> locals_;
};

// expand.cc
bool HasBraces(const Word& word);

// directories.cc
// As chdir leaves it, for programs with an option such as -C.
State EnterDirectory(const Field& directory, State state, Budget& budget);
// Records what mkdir makes of these arguments, so that entering it is not expected to fail.
void NoteDirectoriesMade(Fields arguments, Outcome& outcome, Budget& budget);

}  // namespace cordon::shell
