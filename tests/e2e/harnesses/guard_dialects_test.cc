#include <gmock/gmock.h>

#include "support/workspace.h"

namespace cordon::test {
namespace {

struct GuardedDialect {
  const char* name;
  const char* payload;  // of a shell call, whose command is left to fill in
  const char* allowance;
  int denial_status;
  const char* denial;
};

using GuardedDialects = Workspace;

TEST_F(GuardedDialects, AllowAndDenyInTheirHarnessesOwnWords) {
  for (const GuardedDialect& dialect : std::initializer_list<GuardedDialect>{
           {"cursor",
            R"({{"hook_event_name": "preToolUse", "conversation_id": "one", "cwd": "",
                 "tool_name": "Shell", "tool_input": {{"command": "{}", "cwd": ""}}}})",
            "{\"permission\":\"allow\"}\n", 0, R"("permission":"deny")"},
           {"kimi",
            R"({{"hook_event_name": "PreToolUse", "session_id": "two", "tool_name": "Bash",
                 "tool_input": {{"command": "{}"}}}})",
            "", 2, "Cordon denied"},
           {"antigravity",
            R"({{"hookEventName": "PreToolUse", "conversationId": "three",
                 "toolCall": {{"name": "run_command", "args": {{"CommandLine": "{}"}}}}}})",
            "{\"decision\":\"allow\"}\n", 0, R"("decision":"deny")"}}) {
    const auto guard = [&](std::string_view command) {
      return Cordon({"guard", dialect.name}, fmt::format(fmt::runtime(dialect.payload), command));
    };
    const Finished allowed = guard("git status");
    EXPECT_EQ(allowed.exit_code, 0) << allowed;
    EXPECT_EQ(allowed.out, dialect.allowance);
    const Finished denied = guard("git push --force");
    EXPECT_EQ(denied.exit_code, dialect.denial_status) << denied;
    EXPECT_THAT(denied.out + denied.err, testing::HasSubstr(dialect.denial));
    EXPECT_THAT(denied.out + denied.err, testing::HasSubstr("overwrite or delete history"));
  }
}

}  // namespace
}  // namespace cordon::test
