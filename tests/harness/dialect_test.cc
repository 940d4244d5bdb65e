#include "cordon/harness/dialect.h"

#include <gmock/gmock.h>

#include "profiles.h"

namespace cordon::harness {
namespace {

using test::ErrorOf;
using test::Must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Dialect Shipped(std::string_view name) {
  return Must(Dialect::Find(name, {}));
}

std::string Payload(std::string_view tool, const Json& input) {
  return Dump({{"tool_name", tool}, {"tool_input", input}});
}

template <typename What>
What Parsed(const Dialect& dialect, std::string_view payload) {
  return std::get<What>(Must(dialect.Parse(payload)).what);
}

// The action, then each thing that the call touches.
std::string Meaning(const policy::Call& call) {
  std::string text(Name(call.action));
  for (const std::string& line : call.command_lines) text += " run:" + line;
  for (const std::string& url : call.urls) text += " url:" + url;
  for (const shell::Target& target : call.targets) {
    const std::array uses = {" read:", " write:", " remove:"};
    text += uses.at(static_cast<std::size_t>(target.use)) + target.path;
  }
  return call.known_tool ? text : "unknown";
}

std::string MeaningOf(std::string_view dialect, std::string_view tool, const Json& input) {
  return Meaning(Parsed<policy::Call>(Shipped(dialect), Payload(tool, input)));
}

std::string MeaningOfPatch(const std::string& body) {
  return MeaningOf("codex", "apply_patch",
                   {{"command", "*** Begin Patch\n" + body + "\n*** End Patch"}});
}

TEST(Dialect, ReadsEveryFieldOfACall) {
  const HookEvent event = Must(Shipped("claude").Parse(R"({
    "hook_event_name": "PreToolUse", "session_id": "s", "cwd": "/w/sub", "agent_id": "a",
    "tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "t"})"));
  const auto& call = std::get<policy::Call>(event.what);
  EXPECT_EQ(event.session, "s");
  EXPECT_EQ(call.kind, Kind::kToolCall);
  EXPECT_THAT((std::array{call.harness, call.tool, call.call_id, call.agent, call.cwd}),
              ElementsAre("claude", "Bash", "t", "a", "/w/sub"));
  EXPECT_EQ(call.input, Json({{"command", "make"}}));
}

TEST(Dialect, MapsToolsToActionsWithTheirTargets) {
  EXPECT_EQ(MeaningOf("claude", "Monitor", {{"command", "tail -f x"}}), "shell run:tail -f x");
  EXPECT_EQ(MeaningOf("claude", "Monitor", {{"ws", {{"url", "wss://h"}}}}), "shell url:wss://h");
  EXPECT_EQ(MeaningOf("claude", "Read", {{"file_path", "a"}}), "read read:a");
  EXPECT_EQ(MeaningOf("claude", "Grep", {{"pattern", "a"}}), "read");
  EXPECT_EQ(MeaningOf("claude", "Edit", {{"file_path", "a"}}), "write write:a");
  EXPECT_EQ(MeaningOf("claude", "NotebookEdit", {{"notebook_path", "n"}}), "write write:n");
  EXPECT_EQ(MeaningOf("claude", "WebFetch", {{"url", "https://h/"}}), "fetch url:https://h/");
  EXPECT_EQ(MeaningOf("claude", "mcp__db__query", Json::object()), "mcp");
  EXPECT_EQ(MeaningOf("claude", "Agent", Json::object()), "spawn");
  EXPECT_EQ(MeaningOf("claude", "Teleport", {{"command", "x"}}), "unknown");
  EXPECT_EQ(MeaningOf("codex", "Bash", {{"command", "ls"}}), "shell run:ls");
  EXPECT_EQ(MeaningOf("codex", "view_image", {{"path", "p"}}), "read read:p");
  EXPECT_EQ(MeaningOf("codex", "collaborationspawn_agent", Json::object()), "spawn");
}

TEST(Dialect, FindsEveryFileThatALenientToolMightOpen) {
  const auto read = [](const char* path) {
    return MeaningOf("qwen", "read_file", {{"file_path", path}});
  };
  EXPECT_EQ(read("/a/100%"), "read read:/a/100%");
  EXPECT_EQ(read("@/a"), "read read:@/a read:a");
  EXPECT_EQ(read("%2561"), "read read:%2561 read:%61 read:a");
  EXPECT_EQ(read("file:///a"), "read read:file:///a read:/a");
  EXPECT_EQ(read("a\\ b"), "read read:a\\ b read:a b");
  EXPECT_THAT(read("~/../a"), HasSubstr("read:./~/../a read:a"));
}

TEST(Dialect, FindsEveryFileOfAPatch) {
  EXPECT_EQ(MeaningOfPatch("*** Add File: a b\n+x\n*** Delete File: c\n*** Update File: d\n"
                           "*** Move to: e\n@@\n-x\n+*** Add File: only text"),
            "write write:a b remove:c remove:d write:e");
  EXPECT_EQ(MeaningOfPatch("\u2003 *** Add File: .envrc\u00a0\r\n+x"), "write write:.envrc");
  EXPECT_EQ(MeaningOfPatch("*** Add File: ~/a\n+x"), "write write:./~/a");
  EXPECT_EQ(MeaningOfPatch("*** Add File: link/../a\n+x"), "write write:link/../a write:a");
}

TEST(Dialect, NeverPassesWhatItDoesNotUnderstand) {
  for (const char* name : {"claude", "codex"}) {
    const Dialect dialect = Shipped(name);
    for (const std::string& payload : std::vector<std::string>{
             "", "null", "[]", "{}", "{\"tool_name\":", std::string(100'000, '['),
             R"({"tool_name": 1, "tool_input": {}})", R"({"hook_event_name": "PreToolUze"})",
             R"({"hook_event_name": 7, "tool_name": "Bash", "tool_input": {"command": "ls"}})",
             R"({"cwd": [], "tool_name": "Bash", "tool_input": {"command": "ls"}})"}) {
      EXPECT_FALSE(dialect.Parse(payload)) << name << ": " << payload.substr(0, 100);
    }
  }
}

TEST(Dialect, FaultsACallWhoseInputLacksWhatItActsOn) {
  const auto fault = [](std::string_view tool, const Json& input) {
    return Parsed<policy::Call>(Shipped("codex"), Payload(tool, input)).fault;
  };
  EXPECT_EQ(fault("Bash", {{"command", "ls"}}), "");
  EXPECT_THAT(fault("Bash", {{"cmd", "ls"}}), HasSubstr("no `command`"));
  EXPECT_THAT(fault("Bash", "ls"), HasSubstr("no `command`"));
  EXPECT_THAT(fault("Bash", {{"command", Json::array({"ls"})}}), HasSubstr("not text"));
  EXPECT_THAT(fault("apply_patch", {{"command", "--- a/x"}}), HasSubstr("names no file"));
}

TEST(Dialect, YieldsOneResultForOneCall) {
  const Dialect claude = Shipped("claude");
  const auto failure = Parsed<policy::ToolResult>(claude, R"({"tool_use_id": "t",
    "hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": "Exit code 1"})");
  EXPECT_TRUE(failure.failed);
  EXPECT_EQ(failure.call_id, "t");
  EXPECT_EQ(failure.action, Action::kShell);
  EXPECT_EQ(failure.output, "Exit code 1");
  EXPECT_NO_THROW(Parsed<Unremarkable>(claude, R"({"hook_event_name": "PostToolUse",
    "tool_name": "Bash", "tool_use_id": "t", "tool_response": "Error: Exit code 1"})"));
  EXPECT_FALSE(Parsed<policy::ToolResult>(claude, R"({"hook_event_name": "PostToolUse",
    "tool_name": "Bash", "tool_response": {"stdout": "Error: none"}})")
                   .failed);
}

TEST(Dialect, RepliesInTheHarnessesForms) {
  for (const char* name : {"claude", "codex"}) {
    const Dialect dialect = Shipped(name);
    const HookReply allow = dialect.Reply(Kind::kToolCall, {.allowed = true});
    EXPECT_EQ(allow.exit_code, 0);
    EXPECT_THAT(allow.out + allow.err, IsEmpty());

    const HookReply deny = dialect.Reply(Kind::kToolCall, {.reason = "no \"{{input}}\""});
    EXPECT_EQ(deny.exit_code, 2);
    EXPECT_EQ(deny.err, "no \"{{input}}\"\n");
    EXPECT_EQ(Json::parse(deny.out)["hookSpecificOutput"]["permissionDecisionReason"],
              "no \"{{input}}\"");
    EXPECT_THAT(dialect.Reply(Kind::kToolCall, {}).err, HasSubstr("denied"));

    const HookReply accept = dialect.Reply(Kind::kPermissionPrompt, {.allowed = true});
    EXPECT_EQ(Json::parse(accept.out)["hookSpecificOutput"]["decision"],
              Json({{"behavior", "allow"}}));
  }
}

TEST(Dialect, DescribesARewriteAfreshOrRefusesIt) {
  const Dialect claude = Shipped("claude");
  auto call = Parsed<policy::Call>(claude, Payload("Write", {{"file_path", "a"}}));
  EXPECT_EQ(Meaning(Must(claude.Rewrite(call, {{"file_path", "b"}}))), "write write:b");
  EXPECT_FALSE(claude.Rewrite(call, "b"));
  EXPECT_FALSE(claude.Rewrite(call, {{"path", "b"}}));
  call.kind = Kind::kPermissionPrompt;
  EXPECT_FALSE(claude.Rewrite(call, {{"file_path", "b"}}));
}

TEST(Dialect, CanBeDefinedByAProfile) {
  const Dialect dialect = Must(Dialect::Find("mine", Must(ProfileOver("exec", R"(
    [harness]
    name = "mine"
    [harness.hook]
    events = [{ is = "call", when.call = {} }]
    fields = { tool = "call.name", input = "call.args" }
    tools.erase = { action = "write", remove = "files.*.path" })"))));
  const auto call = Parsed<policy::Call>(
      dialect, R"({"call": {"name": "erase", "args": {"files": [{"path": "a"}, {"path": "b"}]}}})");
  EXPECT_EQ(Meaning(call), "write remove:a remove:b");
  EXPECT_THAT(ErrorOf(dialect.Rewrite(call, call.input)), HasSubstr("cannot apply"));
  EXPECT_EQ(
      dialect.Reply(Kind::kToolCall, {.allowed = true, .rewritten_input = call.input}).exit_code,
      2);
}

TEST(Dialect, TakesToolsFromAProfile) {
  for (const char* shipped : {"claude", "exec"}) {
    const Dialect dialect = Must(Dialect::Find("claude", Must(ProfileOver(shipped, R"(
      harness.hook.tools."mcp__files__put*" = { action = "write", write = "to" })"))));
    EXPECT_EQ(Meaning(Parsed<policy::Call>(dialect, Payload("mcp__files__put", {{"to", "a"}}))),
              "write write:a");
  }
}

TEST(Dialect, IsNeverLoadedFromAPath) {
  const test::TempDirectory directory;
  test::Put(directory / "x.toml", "harness.hook.events = [{ is = 'nothing', when = {} }]");
  for (const std::string& name : {(directory / "x.toml").native(), std::string("exec")}) {
    EXPECT_THAT(ErrorOf(Dialect::Find(name, {})), HasSubstr("no hook dialect"));
  }
}

}  // namespace
}  // namespace cordon::harness
