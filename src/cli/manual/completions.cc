#include <algorithm>

#include "cordon/base/names.h"
#include "cordon/base/text.h"
#include "manual/manual.h"

namespace cordon::cli::manual {
namespace {

bool TakesRest(const Command& command) {
  return std::ranges::any_of(command.operands, &Parameter::after_separator);
}

std::string Backslashed(std::string_view text, std::string_view specials) {
  std::string escaped;
  for (const char c : text) {
    if (specials.find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string BashOffer(const Offer& offer) {
  constexpr auto kActions = Names("", " directory", " file");
  return fmt::format("_cordon_offer '{}'{}", Join(offer.words, " "),
                     kActions.at(static_cast<std::size_t>(offer.files)));
}

std::string BashCases(const Command& command, const Vocabulary& vocabulary) {
  const std::string_view verb = command.verb->name;
  std::string cases;
  Offer options;
  for (const Parameter& option : command.options) {
    for (const std::string& name : option.names) {
      options.words.push_back(name);
      if (option.value_name.empty()) continue;
      cases += fmt::format("    '{} {} '*) {} ;;\n", verb, name,
                           BashOffer(OfferFor(option, vocabulary)));
    }
  }
  return fmt::format("{0}    '{1} '*' -') {2} ;;\n    '{1} '*) {3} ;;\n", cases, verb,
                     BashOffer(options), BashOffer(OfferFor(command, vocabulary)));
}

std::string ZshAction(const Offer& offer) {
  const std::string words = Join(offer.words, " ");
  if (offer.files == Offer::Files::kNone) return words.empty() ? " " : fmt::format("({})", words);
  return fmt::format("{{compadd -- {}; _files{}}}", words,
                     offer.files == Offer::Files::kDirectories ? " -/" : "");
}

std::string ZshCase(const Command& command, const Vocabulary& vocabulary) {
  std::vector<std::string> words = {"_arguments", "-S"};
  for (const Parameter& option : command.options) {
    const std::string value =
        option.value_name.empty()
            ? ""
            : fmt::format(":{}:{}", option.value_name, ZshAction(OfferFor(option, vocabulary)));
    for (const std::string& name : option.names) {
      words.push_back(fmt::format("*{}[{}]{}", name, Backslashed(option.help, "[]:\\"), value));
    }
  }
  for (const Parameter& operand : command.operands) {
    words.push_back(
        operand.after_separator
            ? fmt::format("*:{}:_default", operand.value_name)
            : fmt::format(":{}:{}", operand.value_name, ZshAction(OfferFor(operand, vocabulary))));
  }
  return fmt::format("  {}) {} ;;\n", command.verb->name, ShellJoin(words));
}

std::string FishQuote(std::string_view text) {
  return fmt::format("'{}'", Backslashed(text, "'\\"));
}

std::string FishOffer(const Offer& offer) {
  std::vector<std::string> words = offer.words;
  if (offer.files == Offer::Files::kDirectories) {
    words.emplace_back("(__fish_complete_directories)");
  }
  return fmt::format(" {} -a {}", offer.files == Offer::Files::kAll ? "-F" : "-f",
                     FishQuote(Join(words, " ")));
}

std::string FishLines(const Command& command, const Vocabulary& vocabulary) {
  const Verb& verb = *command.verb;
  const std::string start = fmt::format("complete -c cordon -n '__cordon_is {}'", verb.name);
  std::string lines = fmt::format("complete -c cordon -n __fish_use_subcommand -a {} -d {}\n",
                                  verb.name, FishQuote(verb.summary));
  for (const Parameter& option : command.options) {
    lines += start;
    for (const std::string& name : option.names) {
      lines += name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1);
    }
    if (!option.value_name.empty()) lines += " -r" + FishOffer(OfferFor(option, vocabulary));
    lines += fmt::format(" -d {}\n", FishQuote(option.help));
  }
  Offer operands = OfferFor(command, vocabulary);
  if (TakesRest(command)) operands.files = Offer::Files::kAll;
  return lines + start + FishOffer(operands) + '\n';
}

}  // namespace

std::string BashCompletion(const Vocabulary& vocabulary) {
  Offer verbs{{"--help", "--version"}};
  std::string cases;
  for (const Command& command : vocabulary.commands) {
    verbs.words.emplace_back(command.verb->name);
    cases += BashCases(command, vocabulary);
  }
  return fmt::format(R"(# shellcheck shell=bash
_cordon_offer() {{
  mapfile -t COMPREPLY < <(compgen -W "$1" ${{2:+-A "$2"}} -- "$word")
  [[ -z ${{2-}} ]] || compopt -o filenames 2>/dev/null
}}

_cordon() {{
  local word=$2 state="${{COMP_WORDS[1]}} $3 ${{2:0:1}}"
  ((COMP_CWORD > 1)) || state=verb
  [[ " ${{COMP_WORDS[*]:0:COMP_CWORD}} " != *' -- '* ]] || state=rest
  case $state in
    verb) {} ;;
    rest) if [[ $3 == -- ]]; then _cordon_offer '' command; else _cordon_offer '' file; fi ;;
{}  esac
}}
complete -F _cordon cordon
)",
                     BashOffer(verbs), cases);
}

std::string ZshCompletion(const Vocabulary& vocabulary) {
  std::vector<std::string> verbs;
  std::string cases;
  for (const Command& command : vocabulary.commands) {
    verbs.push_back(fmt::format("{}:{}", command.verb->name, command.verb->summary));
    cases += ZshCase(command, vocabulary);
  }
  return fmt::format(R"(#compdef cordon
if ((CURRENT == 2)); then
  local -a verbs=({})
  _describe command verbs
  return
fi
shift words
((CURRENT--))
case $words[1] in
{}esac
)",
                     ShellJoin(verbs), cases);
}

std::string FishCompletion(const Vocabulary& vocabulary) {
  std::string text = R"(function __cordon_is
    set -l words (commandline -opc)
    test "$words[2]" = $argv[1]
end
complete -c cordon -f
)";
  for (const Command& command : vocabulary.commands) text += FishLines(command, vocabulary);
  return text;
}

}  // namespace cordon::cli::manual
