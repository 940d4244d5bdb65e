#include <algorithm>
#include <string>
#include <vector>

#include "characters.h"
#include "programs.h"

namespace cordon::shell {
namespace {

void WriteHere(const Invocation& call) {
  call.Write(One(Field(".")));
}

// In `tar xfC a.tar dir` the values follow the letters, in their order.
std::vector<Field> WithDashes(Fields arguments, std::string_view valued, Budget& budget) {
  if (arguments.empty() || !arguments.front().literal() ||
      arguments.front().text().starts_with('-')) {
    return {arguments.begin(), arguments.end()};
  }
  std::vector<Field> dashed;
  Fields rest = arguments.subspan(1);
  for (const char letter : arguments.front().text()) {
    dashed.emplace_back(budget.Keep({'-', letter}));
    if (!IsOneOf(letter, valued) || rest.empty()) continue;
    dashed.push_back(rest.front());
    rest = rest.subspan(1);
  }
  dashed.insert(dashed.end(), rest.begin(), rest.end());
  return dashed;
}

// As in `chmod -x`.
bool IsModeWithDash(const Field& argument) {
  const std::string_view text = argument.text();
  return text.size() > 1 && text[0] == '-' && IsOneOf(text[1], "rwxXstugoa01234567");
}

}  // namespace

void ReadsOperands(Invocation& call, const Options& options) {
  call.Read(options.operands());
}

void WritesOperands(Invocation& call, const Options& options) {
  call.Touch(options.operands(), Use::kWrite);
}

void RemovesOperands(Invocation& call, const Options& options) {
  call.Touch(options.operands(), Use::kRemove);
}

void WritesOutputOption(Invocation& call, const Options& options) {
  call.Write(options.Values("o output"));
  if (call.name() == "sort") call.Read(options.operands());
}

void ExamineAttributes(Invocation& call, const Options& options) {
  const bool all_files =
      options.Has("reference") ||
      (call.name() == "chmod" && std::ranges::any_of(call.arguments(), IsModeWithDash));
  const bool first_splits = !options.operands().empty() && options.operands().front().Splits();
  const bool skips = !all_files && (!first_splits || options.operands().size() > 1);
  call.Touch(Skip(options.operands(), skips ? 1 : 0), Use::kWrite);
}

void ExamineCat(Invocation& call, const Options& options) {
  call.Read(options.operands());
  if (call.arguments().empty()) call.streams().output = call.streams().input;
}

void ExamineTee(Invocation& call, const Options& options) {
  call.Touch(options.operands(), Use::kWrite);
  for (const Field& file : options.operands()) call.findings().NoteAuthored(file, call.state());
}

void ExamineGrep(Invocation& call, const Options& options) {
  call.Read(options.Values("f file"));
  call.Read(Skip(options.operands(), options.Has("e regexp f file") ? 0 : 1));
}

void ExamineDd(Invocation& call, const Options& options) {
  for (const Field& operand : options.operands()) {
    if (operand.Lead().starts_with("if=")) call.Touch(One(operand.After(3)), Use::kRead);
    if (operand.Lead().starts_with("of=")) call.Touch(One(operand.After(3)), Use::kWrite);
    if (!operand.literal() && !Contains(operand.Lead(), "=")) call.MarkUnknown("what {} writes");
  }
}

// INPUT [OUTPUT]
void ExamineFilter(Invocation& call, const Options& options) {
  const Fields operands = options.operands();
  if (operands.empty()) return;
  call.Read(operands.first(1));
  call.Write(operands.subspan(1));
  for (const Field& filter : options.Values("filter")) call.RunInShell(filter);
}

void ExaminePatch(Invocation& call, const Options& options) {
  if (options.Has("dry-run version help")) return;
  call.Enter(options.Values("d directory"));
  call.Write(options.Values("o output r reject-file"));
  if (options.Has("o output")) return;
  if (options.operands().empty()) {
    WriteHere(call);
    call.MarkUnknown("which files {} changes");
  } else {
    call.Write(Fields(options.operands()).first(1));
  }
}

void ExamineCompressor(Invocation& call, const Options& options) {
  call.Write(options.Values("o"));
  const bool only_reads = options.Has("c stdout to-stdout t test l list o");
  only_reads ? call.Read(options.operands()) : call.Write(options.operands());
}

void ExamineTar(Invocation& call, const Options& /*options*/) {
  static constexpr ValueOptions kValues = {
      "bCfFgHIKLNTVX",
      "directory file files-from exclude strip-components to-command "
      "use-compress-program transform owner group mode mtime"};
  const std::vector<Field> arguments = WithDashes(call.arguments(), kValues.letters, call.budget());
  const Options options(arguments, kValues);
  const bool changes_archive = options.Has("c create r append u update A concatenate delete");
  changes_archive ? call.Write(options.Values("f file")) : call.Read(options.Values("f file"));
  for (const Field& command : options.Values("to-command I use-compress-program F")) {
    call.RunInShell(command);
  }
  if (!options.Values("checkpoint-action").empty()) call.MarkUnknown("the commands that {} runs");
  call.Enter(options.Values("C directory"));
  if (options.Has("remove-files")) call.Touch(options.operands(), Use::kRemove);
  if (!options.Has("x extract get") || options.Has("O to-stdout")) return;
  WriteHere(call);
  if (options.Has("P absolute-names")) call.MarkUnknown("where {} extracts absolute names to");
}

void ExamineZip(Invocation& call, const Options& options) {
  const Fields operands = options.operands();
  if (operands.empty()) return;
  call.Write(operands.first(1));
  call.Write(options.Values("O"));
  call.Touch(operands.subspan(1), options.Has("m move") ? Use::kRemove : Use::kRead);
}

void ExamineUnzip(Invocation& call, const Options& options) {
  if (options.Has("c l p t v z Z")) return;
  call.Enter(options.Values("d"));
  WriteHere(call);
}

void ExamineCurl(Invocation& call, const Options& options) {
  call.Write(options.Values("D dump-header c cookie-jar trace-ascii stderr"));
  // Asking for "output-dir" would take --output for its abbreviation.
  const Fields arguments = call.arguments();
  const auto directory = std::ranges::find(arguments, "--output-dir", &Field::text);
  if (arguments.end() - directory > 1) call.Enter(One(directory[1]));
  call.Write(options.Values("o output"));
  if (options.Has("O remote-name-all")) WriteHere(call);
  for (const Field& file : options.Values("o output")) {
    call.findings().NoteAuthored(file, call.state());
  }
}

void ExamineWget(Invocation& call, const Options& options) {
  call.Write(options.Values("O output-document o output-file a append-output"));
  if (options.Has("O output-document spider version help")) return;
  call.Enter(options.Values("P directory-prefix"));
  WriteHere(call);
}

// Shells differ over echo's options and backslashes.
void ExamineEcho(Invocation& call, const Options& /*options*/) {
  const Fields words = call.arguments();
  const auto plain = [](const Field& word) {
    return !Contains(word.text(), "\\") && !word.Has(Piece::Kind::kBare);
  };
  if (!call.streams().captured || words.empty() || words.front().text().starts_with('-')) return;
  if (std::ranges::all_of(words, plain)) call.streams().output = JoinFields(words, call.budget());
}

void ExaminePrintf(Invocation& call, const Options& /*options*/) {
  const Fields words = call.arguments();
  if (!call.streams().captured || words.empty() || !words.front().literal()) return;
  const std::string_view format = words.front().text();
  if (words.size() == 2 && IsAmong(format, "%s %s\\n") && !words.back().Has(Piece::Kind::kBare)) {
    call.streams().output = words.back();
  } else if (words.size() == 1 && !Contains(format, "%") && !format.starts_with('-')) {
    const auto other_escape = [](char a, char b) { return a == '\\' && b != 'n'; };
    if (std::ranges::adjacent_find(format, other_escape) != format.end()) return;
    call.streams().output = Field(call.budget().Keep(DecodeAnsiC(format)));
  }
}

}  // namespace cordon::shell
