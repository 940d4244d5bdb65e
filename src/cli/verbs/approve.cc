#include "answer_ask.h"

namespace cordon::cli {

extern const Verb kApproveVerb{"approve", Group::kSteer, "Let a waiting call run",
                               AnswerAsk<supervisor::Consent::kGiven>};

}  // namespace cordon::cli
