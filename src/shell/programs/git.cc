#include <algorithm>
#include <string>
#include <vector>

#include "characters.h"
#include "cordon/base/text.h"
#include "programs.h"

namespace cordon::shell {
namespace {

// Settings that can make git run nothing and reach nowhere. Setting them is ordinary work.
bool IsHarmlessSetting(std::string_view setting) {
  const std::string key = AsciiLower(setting);
  return IsAmong(key.substr(0, key.find('.')), "user author committer color advice log status") ||
         IsAmong(key,
                 "init.defaultbranch pull.rebase pull.ff commit.gpgsign tag.gpgsign core.autocrlf "
                 "core.eol core.filemode core.quotepath core.ignorecase merge.conflictstyle");
}

// Settings whose value git gives to a shell.
bool IsCommandSetting(std::string_view key) {
  return key.starts_with("pager.") ||
         IsAmong(key.substr(key.rfind('.') + 1),
                 "editor pager sshcommand fsmonitor askpass external helper command cmd program "
                 "textconv clean smudge process driver uploadpack receivepack gitproxy");
}

void ExamineGitSetting(Invocation& call, const Field& setting, Fields arguments) {
  const std::size_t equals = setting.Lead().find('=');
  if (equals == std::string_view::npos) {
    if (!setting.literal()) call.MarkUnknown("the setting that {} is given");
    return;
  }
  const std::string key = AsciiLower(setting.Lead().substr(0, equals));
  const Field value = setting.After(equals + 1);
  const Field command = value.Lead().starts_with('!') ? value.After(1) : value;
  if (key.starts_with("alias.")) {
    call.MarkUnknown("what the alias given to {} stands for");
    const std::string_view program = value.Lead().starts_with('!') ? "" : "git ";
    const std::string script = fmt::format("{}{} \"$@\"", program, command.text());
    call.RunInShell(Field(call.budget().Keep(script)), arguments);
  } else if (IsCommandSetting(key)) {
    call.RunInShell(command);
  } else if (key.starts_with("include") || key == "help.autocorrect" ||
             (key == "core.hookspath" && !value.Is("/dev/null"))) {
    call.MarkUnknown("the commands that a setting makes {} run");
  }
}

void ExamineGitConfig(Invocation& call, Fields arguments, const Field& local_file) {
  const Options options(arguments, {"ft", "file blob type default comment value"});
  Fields operands = options.operands();
  const std::string_view first = operands.empty() ? "" : operands.front().text();
  if (options.Has("get-all get-regexp get-urlmatch get-colorbool l list") ||
      IsAmong(first, "get list")) {
    return;
  }
  const bool by_verb = IsAmong(first, "set unset edit rename-section remove-section");
  if (by_verb) operands = operands.subspan(1);
  if (!by_verb && operands.size() < 2 && std::ranges::none_of(operands, &Field::Splits) &&
      !options.Has("unset-all remove-section e edit")) {
    return;
  }
  if (options.Has("f file")) {
    call.Write(options.Values("f file"));
    return;
  }
  if (options.Has("system")) {
    call.Write(One(Field("/etc/gitconfig")));
    return;
  }
  if (options.Has("global")) {
    call.Write(One(Field({{Piece::Kind::kPlace, "~", "~/.gitconfig"}}, call.budget())));
    return;
  }
  if (operands.empty() || !operands.front().literal() ||
      !IsHarmlessSetting(operands.front().text())) {
    call.Write(One(local_file));
  }
}

void ExamineGitFiles(Invocation& call, std::string_view verb, Fields arguments) {
  if (verb == "clone") {
    const Options options(arguments, {"bcjou",
                                      "branch config depth filter jobs origin reference "
                                      "separate-git-dir template upload-pack shallow-since"});
    for (const Field& setting : options.Values("c config")) ExamineGitSetting(call, setting, {});
    call.Write(options.operands().size() == 1 ? One(Field(".")) : Skip(options.operands(), 1));
  } else if (verb == "init") {
    call.Write(Options(arguments, {"b", "initial-branch template object-format"}).operands());
  } else if (verb == "worktree") {
    const Options options(arguments, {"bB", "reason"});
    const Fields operands = options.operands();
    if (operands.size() > 1 && IsAmong(operands.front().text(), "add remove move")) {
      call.Write(operands.front().Is("add") ? operands.subspan(1, 1) : operands.subspan(1));
    }
  } else if (verb == "mv") {
    ExamineMove(call, Options(arguments, {}));
  } else if (verb == "rm") {
    const Options options(arguments, {});
    if (!options.Has("cached n dry-run")) call.Touch(options.operands(), Use::kRemove);
  } else if (IsAmong(verb, "archive format-patch")) {
    call.Write(Options(arguments, {"o", "output-directory"}).Values("o output-directory"));
  } else if (IsAmong(verb, "diff log show")) {
    call.Write(Options(arguments, {"", "output"}).Values("output"));
  }
}

void ExamineGitCommands(Invocation& call, std::string_view verb, Fields arguments) {
  if (verb == "bisect" && !arguments.empty() && arguments.front().Is("run")) {
    call.Run(arguments.subspan(1));
  } else if (verb == "submodule") {
    const auto foreach = std::ranges::find(arguments, "foreach", &Field::text);
    if (foreach == arguments.end()) return;
    const Options options(Fields(foreach + 1, arguments.end()), {}, Order::kOptionsFirst);
    call.Enter(One(Field::Unknown("", false)));
    call.RunInShell(JoinFields(options.operands(), call.budget()));
  } else if (IsAmong(verb, "rebase difftool")) {
    for (const Field& script : Options(arguments, {"xsX", "exec extcmd"}).Values("x exec extcmd")) {
      call.RunInShell(script);
    }
  } else if (IsAmong(verb, "clone fetch pull push ls-remote")) {
    static constexpr std::string_view kPrograms = "upload-pack receive-pack exec";
    for (const Field& script : Options(arguments, {"", kPrograms}).Values(kPrograms)) {
      call.RunInShell(script);
    }
  } else if (verb == "filter-branch") {
    call.MarkUnknown("the commands that {} runs");
  }
}

}  // namespace

void ExamineGit(Invocation& call, const Options& options) {
  const Fields operands = options.operands();
  const Fields global = call.arguments().first(call.arguments().size() - operands.size());
  if (std::ranges::any_of(global, &Field::Splits) || options.Has("config-env")) {
    call.MarkUnknown("what the options of {} make it do");
  }
  if (operands.empty()) return;
  // Listed again without its global options, so that a rule about `git push` sees it.
  if (!global.empty()) {
    std::vector<Field> plain = {Field("git")};
    plain.insert(plain.end(), operands.begin(), operands.end());
    call.findings().AddCommand("git", plain);
  }
  call.Enter(options.Values("C"));
  const Fields arguments = operands.subspan(1);
  for (const Field& setting : options.Values("c")) {
    if (call.budget().Spend(arguments.size())) ExamineGitSetting(call, setting, arguments);
  }
  const std::string_view verb = operands.front().text();
  if (verb == "config") {
    const std::vector<Field> directories = options.Values("git-dir");
    Pieces file = directories.empty() ? Pieces{{.text = ".git"}} : directories.back().pieces();
    file.push_back({.text = "/config"});
    ExamineGitConfig(call, arguments, Field(std::move(file), call.budget()));
  }
  ExamineGitFiles(call, verb, arguments);
  ExamineGitCommands(call, verb, arguments);
}

}  // namespace cordon::shell
