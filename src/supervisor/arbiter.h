#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>

#include "asks.h"
#include "cordon/harness/dialect.h"
#include "cordon/net/engines.h"
#include "cordon/policy/policy.h"
#include "ledger.h"

namespace cordon::supervisor {

// A verdict that is on disk, or a denial because it could not be put there.
struct Ruling {
  bool allowed = false;
  policy::Opinion opinion;
  std::optional<journal::AskAnswer> ask;
  std::optional<Json> rewritten_input;
  journal::Seq seq = 0;
};

// Takes every event down the one line: engines, policy, a person if need be, record, answer.
class Arbiter {
 public:
  struct Parts {
    const policy::Policy& policy;
    const profile::Ask& ask;
    const paths::View* view;
    net::Engines& engines;
    Ledger& ledger;
    Asks& asks;
    // What lets an allowed tool call go ahead with no person's consent.
    journal::AcceptedVia accepted_via;
    std::function<void(journal::Cause)> stop;
  };
  // Called once, from the event loop.
  using Done = std::function<void(const Ruling&)>;
  // Says that the caller has stopped waiting.
  using Withdraw = std::function<void()>;

  explicit Arbiter(Parts parts) : parts_(std::move(parts)) {}

  Withdraw Decide(policy::Call call, const harness::Dialect& dialect, Done done);
  // For an event on which its own layer already has an opinion.
  void Decide(policy::Event event, policy::Opinion opinion, Done done);
  // For a prompt on a terminal. A `doubt` is an ask that only a person can consent to.
  void DecideOnScreen(policy::Call call, journal::Keystroke keystroke,
                      std::optional<policy::Opinion> doubt, Done done);

  // Records a prompt that nobody will answer, which is the harness's own refusal.
  void NoteRefusal(policy::Call call);
  void Observe(policy::ToolResult result);

  // Denies whatever is undecided, and everything from now on.
  void Close(std::string reason);

 private:
  struct Case;
  using CasePtr = std::shared_ptr<Case>;

  void Admit(const CasePtr& matter);
  void Consult(const CasePtr& matter);
  void Consulted(const CasePtr& matter, net::Consultation consultation);
  void Rewrite(const CasePtr& matter, Json input);
  void Conclude(const CasePtr& matter);
  Status Park(const CasePtr& matter, const policy::Opinion& opinion);
  void Release(const CasePtr& matter, const Result<Ruling>& ruling);
  void Abandon(const CasePtr& matter, std::string reason);

  std::optional<journal::AskAnswer> AnswerWithoutWaiting(const Case& matter) const;
  Result<Ruling> Record(const Case& matter, policy::Decision decision, Memory& memory);
  void StopIfDemanded(const policy::Opinion& opinion, journal::Seq seq) const;
  void StopUnrecorded(const Error& error) const;
  policy::State CurrentState();

  Parts parts_;
  std::list<CasePtr> undecided_;
  std::optional<std::string> closed_;
};

}  // namespace cordon::supervisor
