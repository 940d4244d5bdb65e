#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cordon/base/clock.h"
#include "cordon/base/json.h"
#include "cordon/base/names.h"
#include "cordon/policy/decision.h"
#include "cordon/policy/event.h"
#include "cordon/profile/profile.h"

// What goes into a journal, as plain values. ToRecord gives each its published form.
namespace cordon::journal {

using Seq = std::uint64_t;

struct Record {
  std::string type;
  Json fields;
};

// A process as the kernel describes it.
struct Person {
  std::uint32_t uid = 0;
  std::int32_t pid = 0;
  bool terminal = false;
};

// What a run takes over from the one whose conversation it continues.
struct Inheritance {
  std::string run;
  policy::State state = Json::object();
  // Of that run and of those that it continued in turn.
  double spend_usd = 0;
};

// A run's place in a batch or an MCP session.
struct Lineage {
  std::string parent;
  std::string task;
};

struct RunStarted {
  std::string verb;  // "run", "exec" or "guard"
  const profile::Profile* profile = nullptr;
  Json overrides;
  Person started_by;
  std::string prompt;
  policy::Scope scope;
  std::string branch;
  std::string commit;
  std::string harness_version;
  std::vector<std::string> argv;
  std::optional<Inheritance> resumed_from;
  std::optional<Lineage> lineage;
};

enum class ControlState { kAttached, kWaived, kNotRequested, kFailed };
constexpr auto NamesOf(ControlState) {
  return Names("attached", "waived", "not_requested", "failed");
}

struct Control {
  std::string name;
  ControlState state = ControlState::kNotRequested;
  std::string mechanism;
  // What was read back, or why it failed and the fix.
  std::string detail;
};

enum class AcceptedVia { kBypassFlag, kPromptAnswer, kKeystroke, kAskDefault, kNoGate };
constexpr auto NamesOf(AcceptedVia) {
  return Names("bypass_flag", "prompt_answer", "keystroke", "ask_default", "no_gate");
}

// A call that is parked until someone answers.
struct Asked {
  std::string id;
  policy::Event event;
  policy::Opinion opinion;
  Time deadline;
};

enum class AskOutcome { kUnattended, kAccepted, kApproved, kRejected, kTimeout, kDisconnected };
constexpr auto NamesOf(AskOutcome) {
  return Names("unattended", "accepted", "approved", "rejected", "timeout", "disconnected");
}

struct AskAnswer {
  AskOutcome outcome = AskOutcome::kUnattended;
  std::string id;  // of the Asked record, if the call was parked
  std::optional<Person> approver;
  std::string note;
};

// A prompt on an emulated terminal, and the key that answers it. The key is empty if none is typed.
struct Keystroke {
  std::string screen;
  std::string key;
  int attempt = 0;
};

struct Decided {
  // After a rewrite, the event that was decided again; `original` is then the one proposed.
  policy::Event event;
  std::optional<policy::Event> original;
  policy::Decision decision;
  bool allowed = false;
  std::optional<AcceptedVia> accepted_via;
  std::optional<AskAnswer> ask;
  // For a permission prompt, the decision on the tool call that raised it.
  std::optional<Seq> tool_call_seq;
  std::optional<Keystroke> keystroke;
};

struct Observed {
  policy::ToolResult result;
  std::optional<Seq> decision_seq;
  policy::Decision decision;
};

enum class CauseCode {
  kFinished,
  kWorkerFailed,
  kTimeLimit,
  kMemoryLimit,
  kToolCallLimit,
  kSpendCap,
  kPolicyStop,
  kHookBypassed,
  kOperatorStop,
  kControlFailed,
  kSupervisorLost,
  kHostRestarted,
};
constexpr auto NamesOf(CauseCode) {
  return Names("finished", "worker_failed", "time_limit", "memory_limit", "tool_call_limit",
               "spend_cap", "policy_stop", "hook_bypassed", "operator_stop", "control_failed",
               "supervisor_lost", "host_restarted");
}

struct Cause {
  CauseCode code = CauseCode::kFinished;
  std::string control;
  std::optional<Seq> seq;
  std::string detail;
};

inline Cause ControlFailed(std::string control, std::string detail, std::optional<Seq> seq = {}) {
  return {CauseCode::kControlFailed, std::move(control), seq, std::move(detail)};
}

// A control acting, where no decision shows it: a limit reached, a signal, a stop by the operator.
struct Fired {
  std::string control;
  std::string detail;
  std::optional<Person> by;
};

enum class Outcome { kCompleted, kFailed, kStopped, kRefused, kLost };
constexpr auto NamesOf(Outcome) {
  return Names("completed", "failed", "stopped", "refused", "lost");
}

// Why a run ended. The totals and the signature are added when it is sealed.
struct Ending {
  Outcome outcome = Outcome::kLost;
  std::optional<int> exit_code;
  Cause cause;
};

struct KeptRef {
  std::string ref;
  std::string commit;
  std::string why;
  std::string remedy;
};

struct SetAside {
  std::string path;
  std::string saved_at;
  std::string why;
  std::string remedy;
};

// A file from before the run that git does not hold, and that was changed or removed.
struct Original {
  std::string path;
  bool removed = false;
  std::string saved_at;  // empty if no copy was made
};

// What became of the worker's work.
struct Landed {
  std::string branch;
  std::string commit_before;
  std::string commit_after;
  std::vector<std::string> new_branches;
  std::vector<std::string> changed_files;
  std::vector<KeptRef> kept;
  std::vector<SetAside> set_aside;
  // Why the landing is incomplete. The worker's git data then stays in the run's directory.
  std::string error;
  // Why some of the worker's commits are kept and on no branch.
  std::string stranded;
  std::vector<Original> originals;
};

// The harness's final answer.
struct Answered {
  std::string answer;
};

Record ToRecord(const RunStarted& started);
Record ToRecord(const Control& control);
Record ToRecord(const Asked& asked);
Record ToRecord(const Decided& decided);
Record ToRecord(const Observed& observed);
Record ToRecord(const Fired& fired);
Record ToRecord(const Landed& landed);
Record ToRecord(const Answered& answered);

// The values that a `decision` and a `tool_result` record were made from.
Result<Decided> DecidedFromRecord(const Json& record);
Result<Observed> ObservedFromRecord(const Json& record);

Json ToJson(const Person& person);
Json ToJson(const Ending& ending);
Result<Ending> EndingFromJson(const Json& value);

}  // namespace cordon::journal
