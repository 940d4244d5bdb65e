#pragma once

#include <string>
#include <string_view>

#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "support/workspace.h"

namespace cordon::test {

using testing::HasSubstr;
using testing::Not;

inline constexpr std::string_view kDenyPublish = R"(
[[rule]]
id = "no-publish"
verdict = "deny"
command = "npm publish*"
reason = "Releases go through CI."
)";

inline constexpr std::string_view kAskDeploy = R"(
[[rule]]
id = "deploys"
verdict = "ask"
command = "deploy*"
reason = "Deploys need a second look."
)";

class Supervised : public Workspace {
 protected:
  // What Claude Code sends before it runs a shell command.
  static Json BashCall(std::string_view command, std::string_view id = "call-1") {
    return {{"hook_event_name", "PreToolUse"},
            {"session_id", "session-1"},
            {"tool_name", "Bash"},
            {"tool_input", {{"command", command}}},
            {"tool_use_id", id}};
  }

  // A line of shell that makes that hook call from inside.
  static std::string Hook(const Json& payload) {
    return fmt::format("printf %s {} | $CORDON_HOOK claude", ShellQuote(Dump(payload)));
  }

  Subprocess InsideCommand(const std::string& script, std::string_view profile = "") {
    return CordonCommand({"exec", "-p", SaveProfile(profile), "--", "sh", "-c", script});
  }

  Finished Under(std::string_view profile, const std::string& script) {
    return Must(RunSubprocess(InsideCommand(script, profile)));
  }

  // The record that the run's cause points at.
  Json Culprit() const { return Records().at(RunEnded()["cause"]["seq"].get<std::size_t>() - 1); }

  void ExpectEnding(std::string_view outcome, std::string_view code) const {
    const Json ended = RunEnded();
    EXPECT_EQ(StringMember(ended, "outcome"), outcome) << ended;
    EXPECT_EQ(StringMember(Member(ended, "cause"), "code"), code) << ended;
    const Finished verified = Cordon({"verify", "last"});
    EXPECT_EQ(verified.exit_code, 0) << verified;
  }
};

}  // namespace cordon::test
