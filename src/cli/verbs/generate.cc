#include <array>

#include "cordon/base/names.h"
#include "manual/manual.h"
#include "output.h"
#include "verb.h"
// Generated from the names of the files in verbs/.
#include "verb_list.h"

namespace cordon::cli {
namespace {

Result<int> RunGenerate(Arguments& arguments, const Environment& /*environment*/) {
  std::string what;
  arguments.Choice("WHAT", Names("man", "bash", "zsh", "fish"), what,
                   "The man page, or a shell's completions", Need::kRequired);
  CORDON_TRY(arguments.Parse());
  const manual::Vocabulary vocabulary = CORDON_TRY(manual::Describe(kVerbs));
  if (what == "man") Print(manual::ManPage(vocabulary));
  if (what == "bash") Print(manual::BashCompletion(vocabulary));
  if (what == "zsh") Print(manual::ZshCompletion(vocabulary));
  if (what == "fish") Print(manual::FishCompletion(vocabulary));
  return 0;
}

}  // namespace

extern const Verb kGenerateVerb{"generate", Group::kHousekeeping,
                                "Print the man page or shell completions", RunGenerate};

}  // namespace cordon::cli
