#include "answer_ask.h"

namespace cordon::cli {

extern const Verb kRejectVerb{"reject", Group::kSteer, "Deny a waiting call",
                              AnswerAsk<supervisor::Consent::kRefused>};

}  // namespace cordon::cli
