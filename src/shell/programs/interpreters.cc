#include <algorithm>
#include <vector>

#include "characters.h"
#include "programs.h"

namespace cordon::shell {
namespace {

bool IsInputStream(const Field& file) {
  return file.Is("-") || file.Is("/dev/stdin");
}

// A saved script is a program like any other, and is not looked into. One that comes from a stream,
// or that this line has just written, is code in the line by another route.
void RunScriptFile(Invocation& call, const Field& file) {
  const std::string_view text = file.text();
  const bool stream = file.Is("-") || file.Has(Piece::Kind::kPipe) || Contains(text, "/dev/") ||
                      Contains(text, "/proc/");
  const bool may_be_option = file.Has(Piece::Kind::kUnknown) && !file.BaseName();
  if (stream || may_be_option || call.findings().Authored(file, call.state())) {
    call.MarkUnknown("the code that {} is given");
  }
  call.Read(One(file));
}

struct ShellArguments {
  bool command = false;
  bool from_input = false;
  bool runs = true;
  bool unusual = false;
  Fields operands;
};

// Shells have their own conventions: "+" begins options too, and -o takes the next word wherever
// it stands among the letters.
ShellArguments ReadShellArguments(Fields rest) {
  ShellArguments shell;
  while (!rest.empty() && rest.front().literal()) {
    const std::string_view option = rest.front().text();
    if (!option.starts_with('-') && !option.starts_with('+')) break;
    rest = rest.subspan(1);
    if (option == "-" || option == "--") break;
    std::size_t values = 0;
    if (option.starts_with("--")) {
      values = IsAmong(option, "--rcfile --init-file") ? 1 : 0;
      shell.runs &= !IsAmong(option, "--version --help");
      shell.unusual |= values > 0;
    } else {
      values = std::ranges::count_if(option, [](char letter) { return IsOneOf(letter, "oO"); });
      shell.command |= Contains(option, "c");
      shell.from_input |= Contains(option, "s");
      shell.unusual |= option.find_first_of("OkPB") != std::string_view::npos;
    }
    rest = Skip(rest, values);
  }
  shell.operands = rest;
  return shell;
}

}  // namespace

void ExamineShell(Invocation& call, const Options& /*options*/) {
  const ShellArguments shell = ReadShellArguments(call.arguments());
  const Fields operands = shell.operands;
  if (!shell.runs) return;
  if (shell.unusual) call.MarkUnknown("how {} reads commands with these options");
  if (shell.command) {
    // The first word after the script is $0.
    const bool shifts = operands.size() > 1 && operands[1].Splits();
    if (!operands.empty()) call.RunInShell(operands.front(), Skip(operands, shifts ? 1 : 2));
  } else if (!shell.from_input && !operands.empty() && !IsInputStream(operands.front())) {
    RunScriptFile(call, operands.front());
    // A rule about the script holds whether or not a shell is named before it.
    if (const auto name = operands.front().BaseName()) call.findings().AddCommand(*name, operands);
  } else if (const std::optional<Field>& input = call.streams().input) {
    call.RunInShell(*input, Skip(operands, shell.from_input ? 0 : 1));
  } else {
    call.MarkUnknown("the commands that {} reads from its input");
  }
}

void ExaminePython(Invocation& call, const Options& /*options*/) {
  // Whatever follows the module's name is the module's own, even -c.
  const Fields all = call.arguments();
  const auto module =
      std::ranges::find_if(all, [](const Field& word) { return word.Lead().starts_with("-m"); });
  const Options options(Fields(all.begin(), module), {"cmWX"}, Order::kOptionsFirst);
  if (options.Has("c")) {
    call.MarkUnknown("the code that {} is given");
    return;
  }
  if (!options.operands().empty()) {
    RunScriptFile(call, options.operands().front());
    return;
  }
  if (module == all.end() && !options.Has("m V version h help")) {
    call.MarkUnknown("the code that {} reads from its input");
  }
}

void ExamineScripting(Invocation& call, const Options& options) {
  const Fields operands = options.operands();
  const bool is_node = IsAmong(call.name(), "node nodejs bun");
  const bool inline_code =
      options.Has(call.name().starts_with("php") ? "r B R E" : "e E eval") ||
      (is_node && options.Has("p print")) ||
      (call.name() == "deno" && !operands.empty() && operands.front().Is("eval"));
  if (inline_code) {
    call.MarkUnknown("the code that {} is given");
  } else if (!operands.empty()) {
    RunScriptFile(call, operands.front());
  } else if (!options.Has("v V version h help test run")) {
    call.MarkUnknown("the code that {} reads from its input");
  }
  const bool edits = call.name().starts_with("perl") || call.name().starts_with("ruby");
  if (edits && options.Has("i")) call.Write(Skip(operands, inline_code ? 0 : 1));
}

}  // namespace cordon::shell
