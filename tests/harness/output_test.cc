#include "cordon/harness/output.h"

#include <gmock/gmock.h>

#include "profiles.h"

namespace cordon::harness {
namespace {

Report ReportOf(const std::string& shipped, std::string_view output, int exit_code = 0,
                std::size_t chunk = 7) {
  OutputReader reader(test::Must(ProfileOver(shipped, "")).harness);
  for (std::size_t at = 0; at < output.size(); at += chunk) reader.Feed(output.substr(at, chunk));
  return reader.Finish(exit_code);
}

constexpr std::string_view kClaudeSuccess =
    R"({"type":"result","is_error":false,"terminal_reason":"completed","result":"a\nb"})";

TEST(OutputReader, FindsTheAnswerAmongOtherLines) {
  const Report report = ReportOf("claude", fmt::format("warning\n[]\n{}", kClaudeSuccess));
  EXPECT_TRUE(report.finished);
  EXPECT_EQ(report.answer, "a\nb");
  EXPECT_EQ(report.error, "");
}

TEST(OutputReader, DoesNotTakeAnExitStatusForSuccess) {
  EXPECT_FALSE(ReportOf("claude", "").finished);
  EXPECT_FALSE(ReportOf("claude", kClaudeSuccess, 1).finished);
  const Report stopped =
      ReportOf("claude", R"({"type":"result","is_error":false,"terminal_reason":"hook_stopped"})");
  EXPECT_FALSE(stopped.finished);
  EXPECT_EQ(stopped.error, "hook_stopped");
  const Report failed =
      ReportOf("claude", R"({"type":"result","subtype":"success","is_error":true,"result":"402"})");
  EXPECT_FALSE(failed.finished);
  EXPECT_EQ(failed.error, "402");
}

TEST(OutputReader, TakesCodexsLastMessageAndIgnoresAnErrorItRecoveredFrom) {
  const std::string begun = R"({"type":"error","message":"reconnecting"}
{"type":"item.completed","item":{"type":"agent_message","text":"first"}}
{"type":"item.completed","item":{"type":"agent_message","text":"last"}}
)";
  const Report report = ReportOf("codex", begun + R"({"type":"turn.completed"})");
  EXPECT_TRUE(report.finished);
  EXPECT_EQ(report.answer, "last");
  EXPECT_EQ(report.error, "");
  EXPECT_EQ(
      ReportOf("codex", begun + R"({"type":"turn.failed","error":{"message":"quota"}})").error,
      "quota");
}

TEST(OutputReader, PassesOverAHugeLine) {
  const std::string huge(std::size_t{17} << 20, 'x');
  EXPECT_TRUE(
      ReportOf("claude", fmt::format("{}\n{}\n", huge, kClaudeSuccess), 0, 1 << 20).finished);
  EXPECT_FALSE(ReportOf("exec", huge, 0, 1 << 20).finished);
}

TEST(OutputReader, TakesAllTheOutputWhenThereAreNoRules) {
  const Report report = ReportOf("exec", "two\nlines\n");
  EXPECT_TRUE(report.finished);
  EXPECT_EQ(report.answer, "two\nlines");
}

TEST(OutputReader, ReportsEachRefusalOnceWithTheCallThatItBelongsTo) {
  OutputReader reader(test::Must(ProfileOver("gemini", "")).harness);
  std::vector<std::string> refused;
  reader.OnRefusal([&](const policy::Call& call) { refused.push_back(call.command_lines.at(0)); });
  for (const char* id : {"a", "b"}) {
    reader.Feed(Dump({{"type", "tool_use"},
                      {"tool_id", id},
                      {"tool_name", "run_shell_command"},
                      {"parameters", {{"command", id}}}}) +
                '\n');
  }
  for (const char* id : {"a", "a", "never proposed"}) {
    reader.Feed(Dump({{"type", "tool_result"},
                      {"tool_id", id},
                      {"error", {{"type", "tool_not_registered"}}}}) +
                '\n');
  }
  EXPECT_THAT(refused, testing::ElementsAre("a"));
}

}  // namespace
}  // namespace cordon::harness
