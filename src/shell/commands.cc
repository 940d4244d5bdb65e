#include <algorithm>
#include <utility>

#include "characters.h"
#include "interpreter.h"
#include "options.h"
#include "programs/programs.h"

namespace cordon::shell {
namespace {

bool IsDeclaration(const Word& program) {
  return program.parts.size() == 1 && !program.parts.front().quoted &&
         IsAmong(program.parts.front().text, "export declare typeset local readonly");
}

// `2>&1`, `>&3-` and `<&-` name no file.
bool NamesDescriptor(const Field& word) {
  std::string_view text = word.text();
  if (text.ends_with('-')) text.remove_suffix(1);
  return word.literal() && (text.empty() || IsNumber(text));
}

std::string_view ProgramName(const Field& program) {
  std::string_view name = program.BaseName().value_or(program.text());
  if (name.ends_with(".exe")) name.remove_suffix(4);
  return name;
}

}  // namespace

Outcome Interpreter::RunSimple(const Node& node, State state, Streams& streams) {
  const auto program = std::ranges::find(node.words, false, &Word::assigns);
  const std::span assignments(node.words.begin(), program);
  const bool declares = program != node.words.end() && IsDeclaration(*program);
  std::vector<Field> fields;
  fields.reserve(node.words.size());
  for (const Word& word : std::span(program, node.words.end())) {
    if (declares && word.assigns && !HasBraces(word)) {
      fields.push_back(ExpandWhole(word, state));
    } else {
      Expand(word, state, fields);
    }
  }
  if (fields.empty()) {
    for (const Word& word : assignments) Assign(ExpandWhole(word, state), state);
    ApplyRedirects(node, state, streams);
    return Outcome(state);
  }

  const bool may_fail = ApplyRedirects(node, state, streams);
  const State before = state;
  // `IFS= read` is an idiom, and leaves the shell's own splitting alone.
  const bool reads = fields.front().Is("read") && !disturbed_.contains("IFS");
  for (const Word& word : assignments) Assign(ExpandWhole(word, state), state);
  if (reads) disturbed_.erase("IFS");
  Outcome outcome = Dispatch(fields, state, streams);
  for (const Word& word : assignments) {
    outcome.success.Forget(word.parts.front().text);
    outcome.failure.Forget(word.parts.front().text);
  }
  if (may_fail) outcome.failure = Merge(outcome.failure, before);
  const auto diverts = [](const Redirect& redirect) {
    return redirect.kind != Redirect::Kind::kText;
  };
  if (std::ranges::any_of(node.redirects, diverts)) streams.output.reset();
  return outcome;
}

Outcome Interpreter::Dispatch(Fields fields, const State& state, Streams& streams) {
  const std::string_view called = fields.front().text();
  const auto [first, last] = functions_.equal_range(called);
  std::vector<Function*> definitions;
  for (auto entry = first; entry != last; ++entry) definitions.push_back(&entry->second);
  const Fields arguments = fields.subspan(1);

  while (fields.size() > 1 && (fields.front().Is("command") || fields.front().Is("builtin"))) {
    const Options options(fields.subspan(1), {}, Order::kOptionsFirst);
    if (options.Has("v V") || options.operands().empty() || !budget_.status()) break;
    findings_.AddCommand(fields.front().text(), fields);
    fields = fields.last(options.operands().size());
  }
  RunProgram(fields, state, streams);
  Outcome outcome = fields.front().literal() ? RunBuiltin(fields, state, streams) : Outcome(state);
  if (fields.front().Is("mkdir")) NoteDirectoriesMade(fields.subspan(1), outcome, budget_);

  // A definition may not have been reached, or may have been unset, so each is one possibility.
  for (Function* function : definitions) {
    if (!budget_.Spend(kObjectCost + arguments.size())) break;
    streams.output.reset();
    if (function->running) {
      findings_.AddUnknown("where the recursion of '{}' leads", called);
    } else {
      outcome = Merge(outcome, CallFunction(*function, arguments, state));
    }
  }
  return outcome;
}

void Interpreter::RunProgram(Fields fields, const State& state, Streams& streams) {
  const Budget::Level level(budget_);
  if (!level || fields.empty()) return;
  const Field& program = fields.front();
  const std::string_view name = ProgramName(program);
  if (!program.BaseName() || program.Splits()) {
    findings_.AddUnknown("which program '{}' is",
                         program.text().empty() ? "xargs" : program.text());
  } else if (Contains(program.text(), "/") && findings_.Authored(program, state)) {
    findings_.AddUnknown("the commands in the new file '{}'", program.text());
  }
  const Program* file_tool = FindFileTool(name);
  findings_.AddCommand(name, fields, file_tool != nullptr);
  const Program* known = file_tool != nullptr ? file_tool : FindLauncher(name);
  if (known == nullptr || !budget_.status()) return;
  Invocation invocation(*this, name, fields.subspan(1), state, streams);
  known->examine(invocation, Options(fields.subspan(1), known->values, known->order));
}

// Returns whether one of them may fail, and so keep the command from running.
bool Interpreter::ApplyRedirects(const Node& node, State& state, Streams& streams) {
  bool may_fail = false;
  for (const Redirect& redirect : node.redirects) {
    const bool to_input = redirect.descriptor.empty() || redirect.descriptor == "0";
    if (!LeadingName(redirect.descriptor).empty()) state.Forget(redirect.descriptor);
    if (redirect.kind == Redirect::Kind::kText) {
      Field text = ExpandWhole(*redirect.word, state);
      if (to_input) streams.input = std::move(text);
      continue;
    }
    const bool reads = redirect.kind == Redirect::Kind::kRead ||
                       redirect.kind == Redirect::Kind::kDuplicateInput ||
                       redirect.kind == Redirect::Kind::kReadWrite;
    if (redirect.descriptor == "0" || (reads && to_input)) streams.input.reset();
    std::vector<Field> files;
    Expand(*redirect.word, state, files);
    for (const Field& file : files) may_fail |= RedirectToFile(redirect, file, state);
  }
  return may_fail;
}

bool Interpreter::RedirectToFile(const Redirect& redirect, const Field& file, const State& state) {
  if (redirect.kind == Redirect::Kind::kDuplicateInput ||
      (redirect.kind == Redirect::Kind::kDuplicateOutput && NamesDescriptor(file))) {
    const bool standard = file.Is("1") || file.Is("2");
    if (!standard) findings_.NoteInputRenumbered();
    return !standard;
  }
  if (file.Lead().starts_with("/dev/tcp/") || file.Lead().starts_with("/dev/udp/")) {
    findings_.AddUnknown("what passes over the connection '{}'", file.text());
  } else if (redirect.kind == Redirect::Kind::kRead) {
    findings_.AddTarget(file, Use::kRead, state);
    findings_.NoteFileAsInput();
    if (!redirect.descriptor.empty() && redirect.descriptor != "0") findings_.NoteInputRenumbered();
  } else if (!file.Is("/dev/null")) {
    findings_.AddTarget(file, Use::kWrite, state);
    findings_.NoteAuthored(file, state);
  }
  return !file.Is("/dev/null");
}

}  // namespace cordon::shell
