#include "controls.h"

#include "cordon/base/units.h"
#include "cordon/profile/terminal.h"
#include "cordon/supervisor/hook_client.h"
#include "hook_server.h"

namespace cordon::supervisor {
namespace {

journal::Control Attached(std::string name, std::string mechanism, std::string detail = {}) {
  return {std::move(name), journal::ControlState::kAttached, std::move(mechanism),
          std::move(detail)};
}

journal::Control NotRequested(std::string name) {
  return {.name = std::move(name)};
}

journal::Control TerminalControl(const RunPlan& plan) {
  const profile::Terminal* terminal = plan.profile.harness.terminal.get();
  if (!plan.launch || terminal == nullptr) return NotRequested("terminal");
  return Attached("terminal", "emulated pty",
                  fmt::format("{} prompts described, patience {}", terminal->prompts.size(),
                              FormatDuration(terminal->patience)));
}

}  // namespace

std::vector<journal::Control> DecisionControls(const profile::Profile& profile) {
  const std::optional<std::uint64_t>& calls = profile.limits.tool_calls;
  return {
      Attached("journal", "hash chain, synced before each verdict"),
      Attached("policy", "rules",
               fmt::format("{} rules, default {}", profile.policy.rules.size(),
                           Name(profile.policy.fallback))),
      profile.engines.empty()
          ? NotRequested("engines")
          : Attached("engines", "no verdict denies", fmt::format("{}", profile.engines.size())),
      Attached(
          "ask", std::string(Name(profile.ask.mode)),
          profile.ask.mode == profile::AskMode::kWait ? FormatDuration(profile.ask.timeout) : ""),
      calls ? Attached("tool_call_limit", "count of hook calls", fmt::format("{}", *calls))
            : NotRequested("tool_call_limit"),
  };
}

std::vector<journal::Control> SupervisorControls(const RunPlan& plan) {
  const profile::Limits& limits = plan.profile.limits;
  std::vector<journal::Control> controls = DecisionControls(plan.profile);
  controls.insert(
      controls.end(),
      {Attached("hook", "unix socket", std::string(kHookSocket)),
       Attached("hook_limits", "bounded reads",
                fmt::format("{} a call, {} at once", FormatSize(kMaxHookPayload),
                            FormatSize(kMaxHookBytesInFlight))),
       Attached("journal_limit", "size check at each record", FormatSize(limits.journal)),
       limits.time ? Attached("time_limit", "monotonic timer", FormatDuration(*limits.time))
                   : NotRequested("time_limit"),
       Attached("keeper", "second process"), TerminalControl(plan)});
  // With a harness, this one is recorded when its start-up hook is heard, or found missing.
  if (!plan.launch) controls.push_back(NotRequested("hook_loaded"));
  controls.insert(controls.end(), plan.gateway.controls.begin(), plan.gateway.controls.end());
  controls.insert(controls.end(), plan.egress.controls.begin(), plan.egress.controls.end());
  return controls;
}

}  // namespace cordon::supervisor
