#include <algorithm>
#include <utility>
#include <vector>

#include "characters.h"
#include "programs.h"

namespace cordon::shell {
namespace {

// `command` is the end of the wrapper's arguments. If a word before it may split, it may not be.
void RunTail(Invocation& call, Fields command) {
  const Fields own = call.arguments().first(call.arguments().size() - command.size());
  if (std::ranges::any_of(own, &Field::Splits)) call.MarkUnknown("which command {} runs");
  call.Run(command);
}

Fields TakeEnvironment(Invocation& call, Fields operands) {
  for (; !operands.empty() && Contains(operands.front().Lead(), "=");
       operands = operands.subspan(1)) {
    call.SetEnvironment(operands.front());
  }
  return operands;
}

// With `unknown` in place of each `marker`.
Field Replace(const Field& field, std::string_view marker, const Piece& unknown, Budget& budget) {
  if (marker.empty() || !budget.Spend(field.text().size() * marker.size())) return field;
  if (!Contains(field.text(), marker)) return field;
  Pieces pieces;
  for (Piece piece : field.pieces()) {
    for (auto at = piece.text.find(marker); at != std::string_view::npos;
         at = piece.text.find(marker)) {
      if (piece.kind != Piece::Kind::kLiteral) break;
      pieces.push_back({.text = piece.text.substr(0, at)});
      pieces.push_back(unknown);
      piece.text.remove_prefix(at + marker.size());
    }
    pieces.push_back(piece);
  }
  return {std::move(pieces), budget};
}

std::vector<Field> ReplaceAll(Fields fields, const Piece& unknown, Budget& budget) {
  std::vector<Field> replaced;
  for (const Field& field : fields) {
    replaced.push_back(Replace(field, unknown.text, unknown, budget));
  }
  return replaced;
}

// A file that find comes upon below `root`.
Piece FoundBelow(const Field& root, const Invocation& call) {
  const std::optional<FileName> name = root.AsFileName();
  const std::string_view directory = call.state().places().front().directory;
  Piece found{Piece::Kind::kUnknown, "{}"};
  if (name && !name->pattern && (name->anchored || !directory.empty())) {
    std::string path = PathFrom(directory, *name);
    if (path != ".") found.path = call.budget().Keep(std::move(path));
  }
  return found;
}

void RunFindAction(const Invocation& call, std::string_view action, Fields command, Fields roots) {
  for (const Field& root : roots) {
    if (!call.budget().Spend(command.size() + 1)) return;
    const Piece found = FoundBelow(root, call);
    Invocation inner = call;
    if (action == "-delete") inner.Touch(One(Field({found}, call.budget())), Use::kRemove);
    if (action.ends_with("dir")) inner.Enter(One(Field::Unknown("", false)));
    inner.Run(ReplaceAll(command, found, call.budget()));
  }
}

// The command of an -exec, which `rest` follows.
Fields FindCommand(Fields rest) {
  std::size_t end = 0;
  while (end < rest.size() && !rest[end].Is(";") &&
         (end == 0 || !rest[end].Is("+") || !rest[end - 1].Is("{}"))) {
    ++end;
  }
  return rest.first(end);
}

}  // namespace

void RunsOperands(Invocation& call, const Options& options) {
  if (call.name() == "unshare") call.Enter(options.Values("w wd"));
  if (call.name() == "npx") {
    for (const Field& script : options.Values("c call")) call.RunInShell(script);
  }
  RunTail(call, options.operands());
}

// As in `timeout 5 command`.
void RunsAfterOperand(Invocation& call, const Options& options) {
  RunTail(call, Skip(options.operands(), 1));
}

// As in `uv run command` and `npm exec command`.
void RunsAfterSubcommand(Invocation& call, const Options& options) {
  const Fields operands = options.operands();
  const bool says_run = IsAmong(call.name(), "uv poetry pipenv");
  if (operands.empty() || !operands.front().Is(says_run ? "run" : "exec")) return;
  const Options inner(operands.subspan(1),
                      {"cp", "call package with python project directory extra group"},
                      Order::kOptionsFirst);
  call.Enter(options.Values("C directory cwd"));
  call.Enter(inner.Values("directory"));
  for (const Field& script : inner.Values("c call")) call.RunInShell(script);
  RunTail(call, inner.operands());
}

void RunsJoinedOperands(Invocation& call, const Options& options) {
  if (options.Has("x exec")) {
    RunTail(call, options.operands());
    return;
  }
  call.RunInShell(JoinFields(options.operands(), call.budget()));
}

void RunsCommandOption(Invocation& call, const Options& options) {
  const std::vector<Field> scripts = options.Values("c command session-command");
  for (const Field& script : scripts) call.RunInShell(script);
  if (call.name() == "script") call.Write(options.operands());
  if (options.Has("u user")) {
    call.Run(options.operands());
    return;
  }
  if (scripts.empty()) call.MarkUnknown("the commands that {} runs");
}

void RunsUnknown(Invocation& call, const Options& options) {
  if (!options.Has("version help") || call.arguments().size() > 1) {
    call.MarkUnknown("the commands that {} runs");
  }
  if (call.name() == "chroot") call.Run(Skip(call.arguments(), 1));
}

void ExamineEnv(Invocation& call, const Options& options) {
  call.Enter(options.Values("C chdir"));
  Fields operands = options.operands();
  const std::vector<Field> strings = options.Values("S split-string");
  if (strings.empty()) {
    if (!operands.empty() && operands.front().Is("-")) operands = operands.subspan(1);
    RunTail(call, TakeEnvironment(call, operands));
    return;
  }
  // Short of backslashes and operators, env splits the string as a shell would.
  const Field string = JoinFields(strings, call.budget());
  if (!string.literal() || string.text().find_first_of("\\;&|<>()#\n") != std::string_view::npos) {
    call.MarkUnknown("how {} splits its string");
  }
  const std::string_view script = call.budget().Keep(fmt::format("env {} \"$@\"", string.text()));
  call.RunInShell(Field(script), operands);
}

void ExamineSudo(Invocation& call, const Options& options) {
  if (options.Has("l list v validate")) return;
  if (options.Has("e edit")) {
    call.Touch(options.operands(), Use::kWrite);
    return;
  }
  call.Enter(options.Values("D chdir"));
  if (options.Has("i login R chroot")) call.Enter(One(Field::Unknown("", false)));
  const Fields command = TakeEnvironment(call, options.operands());
  if (command.empty() && options.Has("s shell i login")) {
    call.MarkUnknown("the commands that {} runs");
  }
  RunTail(call, command);
}

void ExamineTracer(Invocation& call, const Options& options) {
  for (const Field& output : options.Values("o output")) {
    const bool piped = output.Lead().starts_with('|') || output.Lead().starts_with('!');
    piped ? call.RunInShell(output.After(1)) : call.Write(One(output));
  }
  RunTail(call, options.operands());
}

void ExamineFlock(Invocation& call, const Options& options) {
  const Fields operands = options.operands();
  if (operands.size() < 2) return;
  call.Write(operands.first(1));
  if (operands.size() > 2 && IsAmong(operands[1].text(), "-c --command")) {
    call.RunInShell(operands[2]);
    return;
  }
  RunTail(call, operands.subspan(1));
}

void ExamineXargs(Invocation& call, const Options& options) {
  std::vector<Field> command = options.operands();
  if (command.empty()) return;
  const Fields own = call.arguments().first(call.arguments().size() - command.size());
  const std::vector<Field> markers = options.Values("I i replace");
  if (std::ranges::any_of(own, &Field::Splits) || !std::ranges::all_of(markers, &Field::literal)) {
    call.MarkUnknown("which command {} runs");
  }
  if (options.Has("I i replace")) {
    const std::string_view marker = markers.empty() ? "{}" : markers.back().text();
    command = ReplaceAll(command, {Piece::Kind::kUnknown, marker}, call.budget());
  } else {
    command.push_back(Field::Unknown("", true));
  }
  call.streams().input.reset();
  call.Run(command);
}

void ExamineFind(Invocation& call, const Options& /*options*/) {
  Fields rest = call.arguments();
  while (!rest.empty() && IsAmong(rest.front().text(), "-H -L -P --")) rest = rest.subspan(1);
  std::vector<Field> roots;
  for (; !rest.empty(); rest = rest.subspan(1)) {
    if (rest.front().Lead().starts_with('-') || IsAmong(rest.front().text(), "( !")) break;
    roots.push_back(rest.front());
  }
  if (roots.empty()) roots.emplace_back(".");
  while (!rest.empty()) {
    const std::string_view action = rest.front().text();
    rest = rest.subspan(1);
    if (action == "-delete") {
      RunFindAction(call, action, {}, roots);
    } else if (IsAmong(action, "-exec -execdir -ok -okdir")) {
      const Fields command = FindCommand(rest);
      RunFindAction(call, action, command, roots);
      rest = rest.subspan(command.size());
    } else if (IsAmong(action, "-fprint -fprint0 -fprintf -fls") && !rest.empty()) {
      call.Touch(rest.first(1), Use::kWrite);
    } else if (IsAmong(action, "-name -iname -path -ipath -regex -iregex -printf -lname")) {
      rest = Skip(rest, 1);
    }
  }
}

}  // namespace cordon::shell
