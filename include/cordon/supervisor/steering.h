#pragma once

#include <string_view>
#include <vector>

#include "cordon/base/json.h"
#include "cordon/journal/state_directory.h"

// What an operator can do to live runs.
namespace cordon::supervisor {

// Each has `id`, `run`, `kind`, `tool`, `input`, `rule`, `reason` and `deadline`. Soonest first.
std::vector<Json> WaitingAsks(const journal::StateDirectory& state);

enum class Consent { kGiven, kRefused };
Status AnswerAsk(const journal::StateDirectory& state, std::string_view id, Consent consent,
                 std::string_view note);

// Returns once the run's work has landed and its journal is sealed.
Status StopRun(const journal::StateDirectory& state, const journal::Run& run);

}  // namespace cordon::supervisor
