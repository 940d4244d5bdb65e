#pragma once

#include "cordon/supervisor/steering.h"
#include "verb.h"

namespace cordon::cli {

// The body of `approve` and of `reject`.
template <supervisor::Consent kConsent>
Result<int> AnswerAsk(Arguments& arguments, const Environment& environment) {
  std::string id;
  std::string note;
  arguments.Positional("ID", id, "As `cordon asks` lists it");
  arguments.Option("-m,--note", "TEXT", note,
                   "For the record; after a rejection, for the model too");
  CORDON_TRY(arguments.Parse());

  const auto state = CORDON_TRY(journal::StateDirectory::Locate(environment));
  CORDON_TRY(supervisor::AnswerAsk(state, id, kConsent, note));
  return 0;
}

}  // namespace cordon::cli
