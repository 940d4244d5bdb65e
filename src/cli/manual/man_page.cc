#include "cordon/base/text.h"
#include "manual/manual.h"

namespace cordon::cli::manual {
namespace {

constexpr std::string_view kOpening = R"(.SH NAME
cordon \- run a coding agent with nobody watching
.SH SYNOPSIS
.B cordon
.I COMMAND
.RI [ ARGUMENT ...]
.br
.B cordon
.BR \-\-help " | " \-\-version
.SH DESCRIPTION
Cordon gives a worker one git worktree and nothing else, decides every action that it proposes by
policy, and keeps a signed record of every decision.
A profile, shipped or written in TOML, says what the worker may see and do.
.SH COMMANDS
)";

constexpr std::string_view kClosing = R"(.SH EXIT STATUS
.B run
and
.B exec
exit as the worker did; with 123 when a control stopped it, 124 at the time limit, and 125 when
Cordon refused or failed to start it.
Commands that check something exit 1 on a finding, and 2 when they could not check.
.SH ENVIRONMENT
.TP
.B CORDON_STATE_DIR
Where runs and the signing key are kept.
By default,
.I $XDG_STATE_HOME/cordon
or
.IR ~/.local/state/cordon .
.TP
.B CORDON_LOG
With
.BR debug ,
all diagnostics are shown.
.SH SEE ALSO
.BR git\-worktree (1),
and the full manual in
.I share/doc/cordon
below the installation's prefix.
)";

std::string Roff(std::string_view text) {
  std::string escaped = "\\&";  // so that no text begins a request
  for (const char c : text) {
    if (c == '\\') {
      escaped += "\\e";
    } else if (c == '-') {
      escaped += "\\-";
    } else if (c == '`') {
      escaped += "\\(ga";
    } else {
      escaped += c;
    }
  }
  return escaped;
}

std::string Tag(const Parameter& parameter) {
  std::string tag;
  if (parameter.after_separator) tag = R"(\fB\-\-\fR )";
  if (!parameter.names.empty()) tag = fmt::format(R"(\fB{}\fR)", Roff(Join(parameter.names, ", ")));
  if (parameter.value_name.empty()) return tag;
  const std::string value =
      parameter.choices.empty() ? parameter.value_name : Join(parameter.choices, " | ");
  return fmt::format(R"({}{}\fI{}\fR)", tag, parameter.names.empty() ? "" : " ", Roff(value));
}

std::string Section(const Command& command) {
  std::string synopsis = fmt::format(R"(\fBcordon {}\fR [\fIOPTION\fR...])", command.verb->name);
  std::string entries;
  for (const auto* list : {&command.options, &command.operands}) {
    for (const Parameter& parameter : *list) {
      if (parameter.need == Need::kRequired) {
        synopsis += " " + Tag(parameter);
      } else if (parameter.names.empty()) {
        synopsis += fmt::format(" [{}]", Tag(parameter));
      }
      entries += fmt::format(".TP\n{}\n{}\n", Tag(parameter), Roff(parameter.help));
    }
  }
  return fmt::format(".SS {}\n{}\n.PP\n{}.\n{}", command.verb->name, synopsis,
                     Roff(command.verb->summary), entries);
}

}  // namespace

std::string ManPage(const Vocabulary& vocabulary) {
  std::string page =
      fmt::format(".TH CORDON 1 \"\" \"Cordon {}\" \"User Commands\"\n.nh\n.ad l\n{}",
                  CORDON_VERSION, kOpening);
  for (const Command& command : vocabulary.commands) page += Section(command);
  return page.append(kClosing);
}

}  // namespace cordon::cli::manual
