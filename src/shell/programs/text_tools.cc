#include <algorithm>
#include <vector>

#include "characters.h"
#include "programs.h"

namespace cordon::shell {
namespace {

std::string_view TakeThrough(std::string_view& text, std::string_view stops) {
  const std::string_view taken = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

enum class Delimited { kText, kRegex };

// Takes text through the delimiter that closes it.
void SkipDelimited(std::string_view& text, char delimiter, Delimited kind) {
  std::size_t at = 0;
  bool sets = kind == Delimited::kRegex;
  for (; at < text.size() && text[at] != delimiter; ++at) {
    if (text[at] == '\\') {
      ++at;
    } else if (text[at] == '[' && sets) {
      const std::size_t end = text.find(']', at + (text.substr(at).starts_with("[^") ? 3 : 2));
      sets = end != std::string_view::npos;
      if (sets) at = end;
    }
  }
  text.remove_prefix(std::min(at + 1, text.size()));
}

void WriteRestOfLine(Invocation& call, std::string_view& script, bool literal) {
  std::string_view file = TakeThrough(script, "\n");
  file.remove_prefix(std::min(file.find_first_not_of(' '), file.size()));
  call.Touch(One(literal ? Field(file) : Field::Unknown(file, false)), Use::kWrite);
}

// Finds the commands `w` and `e`. The flags of `s` with those letters are read as commands too.
void ScanSedScript(Invocation& call, const Field& field) {
  if (field.Has(Piece::Kind::kUnknown) && field.pieces().size() == 1) {
    call.MarkUnknown("the script of {}");
    return;
  }
  // What the shell fills in is taken to be a number or some text to match or insert.
  std::string known;
  for (const Piece& piece : field.pieces()) {
    known +=
        piece.kind == Piece::Kind::kLiteral || piece.kind == Piece::Kind::kBare ? piece.text : "0";
  }
  for (std::string_view script = call.budget().Keep(std::move(known)); !script.empty();) {
    const char command = script.front();
    script.remove_prefix(1);
    if (command == '/') {
      SkipDelimited(script, '/', Delimited::kRegex);
    } else if (IsOneOf(command, "\\sy") && !script.empty()) {
      const char delimiter = script.front();
      script.remove_prefix(1);
      SkipDelimited(script, delimiter, command == 'y' ? Delimited::kText : Delimited::kRegex);
      if (command != '\\') SkipDelimited(script, delimiter, Delimited::kText);
      if (command == 's') {
        script.remove_prefix(std::min(script.find_first_not_of("gpiImM0123456789"), script.size()));
      }
    } else if (IsOneOf(command, "aic")) {
      SkipDelimited(script, '\n', Delimited::kText);
    } else if (IsOneOf(command, "#rR")) {
      TakeThrough(script, "\n");
    } else if (IsOneOf(command, ":btT")) {
      TakeThrough(script, ";\n");
    } else if (IsOneOf(command, "wW")) {
      WriteRestOfLine(call, script, field.literal());
    } else if (command == 'e') {
      call.MarkUnknown("the commands that the script of {} runs");
      return;
    }
  }
}

// Takes the rest of a string, comment or regular expression, if `opener` began one.
void SkipAwkText(std::string_view& program, char opener, char previous) {
  if (opener == '"') SkipDelimited(program, '"', Delimited::kText);
  if (opener == '#') TakeThrough(program, "\n");
  if (opener == '/' && IsOneOf(previous, "\n;{}(,~!&|=")) {
    SkipDelimited(program, '/', Delimited::kRegex);
  }
}

// Whether an awk program calls system, opens a pipe, or redirects what it prints.
bool AwkReachesOut(std::string_view program) {
  bool printing = false;
  int open = 0;
  char previous = '\n';
  while (!program.empty()) {
    const std::string_view name = LeadingName(program);
    const char next = program.front();
    const bool is_or = program.starts_with("||");
    program.remove_prefix(std::max<std::size_t>(name.size(), is_or ? 2 : 1));
    if (name == "system" || next == '@' || (next == '|' && !is_or)) return true;
    if (next == '>' && printing && open == 0) return true;
    SkipAwkText(program, next, previous);
    if (name == "print" || name == "printf") {
      printing = true;
      open = 0;
    }
    if (IsOneOf(next, ";}") || (next == '\n' && !IsOneOf(previous, ",\\"))) printing = false;
    open += static_cast<int>(next == '(') - static_cast<int>(next == ')');
    if (next != ' ' && next != '\t') previous = next;
  }
  return false;
}

}  // namespace

void ExamineSed(Invocation& call, const Options& options) {
  Fields files = options.operands();
  std::vector<Field> scripts = options.Values("e expression");
  if (!options.Has("e expression f file")) {
    // BSD's -i takes its suffix as the next word.
    if (files.size() > 2 && files.front().Is("") && options.Has("i")) files = files.subspan(1);
    if (files.empty()) return;
    scripts.push_back(files.front());
    files = files.subspan(1);
  }
  for (const Field& script : scripts) ScanSedScript(call, script);
  options.Has("i in-place") ? call.Touch(files, Use::kWrite) : call.Read(files);
  for (const Field& suffix : options.Values("i in-place")) {
    if (Contains(suffix.text(), "/")) call.MarkUnknown("where {} keeps its backups");
  }
}

void ExamineAwk(Invocation& call, const Options& options) {
  Fields files = options.operands();
  std::vector<Field> programs = options.Values("e source");
  if (!options.Has("e source f file E") && !files.empty()) {
    programs.push_back(files.front());
    files = files.subspan(1);
  }
  for (const Field& program : programs) {
    if (AwkReachesOut(program.text()) || (!program.literal() && program.Lead().empty())) {
      call.MarkUnknown("what the program of {} runs or writes");
    }
  }
  options.Has("i include") ? call.Write(files) : call.Read(files);
}

}  // namespace cordon::shell
