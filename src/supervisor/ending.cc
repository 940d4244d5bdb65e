#include "ending.h"

#include <utility>

#include "cordon/supervisor/exit_status.h"

namespace cordon::supervisor {
namespace {

using journal::CauseCode;
using journal::Outcome;

// A harness that claims success without having finished does not get to exit 0.
int WorkerStatus(const Aftermath& aftermath) {
  const bool unfinished = aftermath.report && !aftermath.report->finished;
  return aftermath.exit.code == 0 && unfinished ? 1 : aftermath.exit.code;
}

std::string WhyItFailed(const Aftermath& aftermath) {
  if (!aftermath.exit.problem.empty()) return aftermath.exit.problem;
  return aftermath.report ? aftermath.report->error : "";
}

}  // namespace

journal::Ending Judge(const Aftermath& aftermath) {
  const int status = WorkerStatus(aftermath);
  if (const auto& cause = aftermath.stopped_by) {
    const int ours = cause->code == CauseCode::kTimeLimit ? kTimeLimitStatus : kStoppedStatus;
    return {Outcome::kStopped, aftermath.signalled ? status : ours, *cause};
  }
  if (aftermath.cut_short) {
    return {Outcome::kStopped,
            kStoppedStatus,
            {.code = CauseCode::kSpendCap,
             .control = "spend_cap",
             .detail = "the last reply was cut short to stay under the cap"}};
  }
  if (status == 0) return {Outcome::kCompleted, 0, {.code = CauseCode::kFinished}};
  return {Outcome::kFailed,
          status,
          {.code = CauseCode::kWorkerFailed, .detail = WhyItFailed(aftermath)}};
}

journal::Ending Refused(journal::Cause cause) {
  return {Outcome::kRefused, kRefusedStatus, std::move(cause)};
}

}  // namespace cordon::supervisor
