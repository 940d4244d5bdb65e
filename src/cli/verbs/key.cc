#include "cordon/journal/key.h"

#include "output.h"
#include "verb.h"

namespace cordon::cli {
namespace {

Result<int> RunKey(Arguments& arguments, const Environment& environment) {
  CORDON_TRY(arguments.Parse());
  const auto state = CORDON_TRY(journal::StateDirectory::Locate(environment));
  CORDON_TRY(journal::EnsureKey(state));
  Print(journal::ToPem(CORDON_TRY(journal::OwnPublicKey(state)).value()));
  return 0;
}

}  // namespace

extern const Verb kKeyVerb{"key", Group::kHousekeeping,
                           "Print the public key that verifies this machine's journals", RunKey};

}  // namespace cordon::cli
