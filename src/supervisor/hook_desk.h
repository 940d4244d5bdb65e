#pragma once

#include <functional>
#include <map>
#include <string>

#include "arbiter.h"
#include "cordon/harness/dialect.h"
#include "hook_wire.h"

namespace cordon::supervisor {

// Turns hook calls, in whatever dialect, into business for the arbiter, and rulings into replies.
class HookDesk {
 public:
  using Reply = std::function<void(const harness::HookReply&)>;

  // What a permission prompt means.
  enum class Prompts {
    kAnswered,    // Cordon answers by policy
    kRefusals,    // nobody will answer, so it is the harness's own refusal
    kForAPerson,  // the harness will put it on its screen
  };

  // Each may be empty.
  struct Listener {
    std::function<void()> session_started;
    std::function<void(const std::string& call_id, bool allowed)> call_decided;
    std::function<void()> call_unintelligible;
    // Told of each event as it comes, and of each allowed call in the form in which it will run.
    std::function<void(const harness::HookEvent&, std::string_view payload)> heard;
    std::function<void(policy::Call)> call_allowed;
  };

  HookDesk(const profile::Profile& profile, Prompts prompts, Arbiter& arbiter, Listener listener)
      : profile_(profile), prompts_(prompts), arbiter_(arbiter), listener_(std::move(listener)) {}

  Result<harness::HookEvent> Read(const HookRequest& request);

  // `event` is what Read made of the request. `reply` is called once, perhaps at once.
  Arbiter::Withdraw Serve(const HookRequest& request, Result<harness::HookEvent> event,
                          const Reply& reply);

 private:
  Result<harness::Dialect> DialectNamed(std::string_view name);
  Arbiter::Withdraw ServeCall(policy::Call call, const harness::Dialect& dialect,
                              const Reply& reply);
  void Refuse(const HookRequest& request, const Error& error, const Reply& reply);

  const profile::Profile& profile_;
  Prompts prompts_;
  Arbiter& arbiter_;
  Listener listener_;
  std::map<std::string, harness::Dialect, std::less<>> dialects_;
};

}  // namespace cordon::supervisor
