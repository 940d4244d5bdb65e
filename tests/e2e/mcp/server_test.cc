#include <algorithm>

#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "e2e/harnesses/fixture/harness_run.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

Json Request(int id, std::string_view method, const Json& params = Json::object()) {
  return {{"jsonrpc", "2.0"}, {"id", id}, {"method", method}, {"params", params}};
}

Json ToolCall(int id, std::string_view tool, const Json& arguments) {
  return Request(id, "tools/call", {{"name", tool}, {"arguments", arguments}});
}

Json StartScript(int id, std::string_view profile, std::string_view name, std::string_view script) {
  return ToolCall(id, "start_worker",
                  {{"profile", profile}, {"name", name}, {"command", {"sh", "-c", script}}});
}

std::vector<Json> RepliesIn(const std::string& output) {
  std::vector<std::string_view> lines = Split(output, '\n');
  lines.pop_back();
  std::vector<Json> replies;
  replies.reserve(lines.size());
  for (const std::string_view line : lines) replies.push_back(Json::parse(line));
  return replies;
}

// A server, and the client's end of its standard input.
class Session {
 public:
  explicit Session(Subprocess command) : server_(WithInput(std::move(command))) {}

  void Send(const Json& message) const { Must(WriteAll(input_.write.get(), Dump(message) + '\n')); }

  Json ReplyTo(const Json& id) const {
    Json found;
    Eventually([&] {
      for (Json& reply : RepliesIn(server_.out())) {
        if (reply["id"] == id) found = reply["result"];
      }
      return !found.is_null();
    });
    return found;
  }

  Json Ask(const Json& request) const {
    Send(request);
    return ReplyTo(request["id"]);
  }

  void CloseInput() { input_.write.Reset(); }

  Finished HangUp() {
    CloseInput();
    return server_.Wait();
  }

 private:
  Subprocess WithInput(Subprocess command) const {
    command.input_fd = input_.read.get();
    return command;
  }

  Pipe input_ = Must(MakePipe());
  Background server_;
};

class Mcp : public HarnessRun {
 protected:
  Path PlaceOf(const std::string& worker) const {
    return home / "project.worktrees" / ("cordon-" + worker);
  }

  void ExpectTreeOf(std::string_view journals) const {
    EXPECT_TRUE(Eventually([&] { return Cordon({"verify", "last"}).exit_code == 0; }));
    EXPECT_THAT(Cordon({"verify", "last"}).out, HasSubstr(fmt::format("seals {} other", journals)));
  }

  void DriveWithOfficialClient(const std::string& version) {
    const Finished client =
        Must(RunSubprocess({.argv = {"node", SourceDirectory() / "tests/e2e/mcp/client.mjs",
                                     SourceDirectory() / ".deps/mcp-client", version,
                                     CordonProgram(), "mcp", "-p", "exec", "-j", "1"},
                            .environment = environment,
                            .directory = cwd}));
    ASSERT_EQ(client.exit_code, 0) << client;
    ExpectTreeOf("3");
    EXPECT_EQ(Sh("git log -1 --format=%s cordon/abandoned"), "half");
    EXPECT_EQ(Sh(fmt::format("git -C {} status --porcelain", PlaceOf("writer"))), "?? b\n?? long");
  }
};

TEST_F(Mcp, ServesTheOfficialClientWithAHandshake) {
  DriveWithOfficialClient("2025-11-25");
}

TEST_F(Mcp, ServesTheOfficialClientWithNone) {
  DriveWithOfficialClient("2026-07-28");
}

TEST_F(Mcp, WithNoFlagsItListsItsToolsAndStartsNothing) {
  cwd = home;
  const Finished served = Cordon(
      {"mcp"},
      fmt::format("{}\r\n{}\n{}",
                  Dump(Request(1, "initialize", {{"protocolVersion", "2024-11-05"}})),
                  Dump(Request(2, "tools/list")), Dump(StartScript(3, "exec", "a", "true"))));
  EXPECT_EQ(served.exit_code, 0) << served;
  std::vector<Json> replies = RepliesIn(served.out);
  ASSERT_EQ(replies.size(), 3) << served;
  EXPECT_EQ(replies[0]["result"]["protocolVersion"], "2024-11-05");
  EXPECT_EQ(replies[1]["result"]["tools"].size(), 6);
  EXPECT_EQ(replies[2]["result"]["isError"], true);
  EXPECT_FALSE(std::filesystem::exists(state));
}

TEST_F(Mcp, BadMessagesGetErrorsAndTheSessionGoesOn) {
  const Json future = {{"_meta", {{"io.modelcontextprotocol/protocolVersion", "2999-01-01"}}}};
  const std::pair<std::string, int> mistakes[] = {
      {"{not json", -32700},
      {std::string(1000, '['), -32700},
      {"7", -32600},
      {"[]", -32600},
      {R"({"jsonrpc": "2.0", "id": null, "method": "ping"})", -32600},
      {std::string((16 << 20) + 1, ' '), -32600},
      {Dump(Request(1, "resources/list")), -32601},
      {Dump(ToolCall(2, "approve", {})), -32602},
      {Dump(ToolCall(3, "list_workers", 5)), -32602},
      {Dump(Request(4, "tools/list", future)), -32022}};
  std::string input = R"({"jsonrpc": "2.0", "method": "notifications/initialized"})";
  for (const auto& [message, code] : mistakes) input += '\n' + message;
  input += '\n' + Dump(Json::array({Request(5, "ping"), Request(6, "ping")}));

  std::vector<Json> replies = RepliesIn(Cordon({"mcp"}, input).out);
  ASSERT_EQ(replies.size(), std::size(mistakes) + 1);
  for (std::size_t i = 0; i < std::size(mistakes); ++i) {
    EXPECT_EQ(replies[i]["error"]["code"], mistakes[i].second) << replies[i];
  }
  EXPECT_EQ(replies.back().size(), 2);
}

TEST_F(Mcp, TheAgentCanWidenNothing) {
  const Path narrow = scratch / "narrow.toml";
  const std::string wide = fmt::format("[filesystem]\nread = ['{}']", home / "private");
  Put(home / "private/diary", "dear diary");
  Put(narrow, "");
  Sh("git branch cordon/yours");
  Session session(CordonCommand({"mcp", "-p", narrow, "-p", "claude"}));
  const std::string look = fmt::format("cat {}/private/diary", home);
  EXPECT_EQ(Inside(look, {"-p", SaveProfile(wide)}).out, "dear diary");

  int id = 0;
  for (const Json& call :
       {StartScript(++id, "exec", "a", look), StartScript(++id, SaveProfile(wide), "a", look),
        StartScript(++id, "claude", "a", look), StartScript(++id, "narrow", "yours", "true"),
        StartScript(++id, "narrow", "../main", "true"), StartScript(++id, "narrow", "-f", "true"),
        ToolCall(++id, "start_worker", {{"profile", "claude"}, {"prompt", "go"}, {"model", "m"}}),
        ToolCall(++id, "worker_result", {{"worker", "last"}})}) {
    EXPECT_EQ(session.Ask(call)["isError"], true) << call;
  }
  EXPECT_FALSE(std::filesystem::exists(home / "project.worktrees"));

  Put(narrow, wide);
  session.Ask(StartScript(++id, "narrow", "a", look));
  EXPECT_EQ(
      session.Ask(ToolCall(++id, "wait_worker", {{"worker", "a"}}))["structuredContent"]["state"],
      "failed");
  EXPECT_EQ(session.Ask(ToolCall(++id, "worker_diff",
                                 {{"worker", "a"}, {"path", home / "private"}}))["isError"],
            true);
}

TEST_F(Mcp, TheDiffShowsWhatAMergeWouldTake) {
  Session session(CordonCommand({"mcp", "-p", "exec"}));
  session.Ask(StartScript(1, "exec", "a",
                          "cp README.md /tmp; echo planted >README.md; git commit -qam x; "
                          "cp /tmp/README.md .; echo '* -diff' >.gitattributes"));
  session.Ask(ToolCall(2, "wait_worker", {{"worker", "a"}}));
  const std::string diff =
      session.Ask(ToolCall(3, "worker_diff", {{"worker", "a"}}))["structuredContent"]["diff"];
  EXPECT_THAT(diff, testing::ContainsRegex("\\+planted\n# Not committed.*-planted"));
}

TEST_F(Mcp, ACommandShowsNothingThatItsProfileDoesNot) {
  const Path tool = home / "other/bin/tool";
  Put(tool, "#!/bin/sh\necho ran", 0755);
  Session session(CordonCommand({"mcp", "-p", "exec"}));
  session.Ask(
      ToolCall(1, "start_worker", {{"profile", "exec"}, {"name", "a"}, {"command", {tool}}}));
  EXPECT_EQ(
      session.Ask(ToolCall(2, "wait_worker", {{"worker", "a"}}))["structuredContent"]["exit_code"],
      127);
  EXPECT_EQ(Cordon({"exec", "--", tool}).out, "ran\n");
}

TEST_F(Mcp, StopsItsWorkersThoughTheClientHasStoppedReading) {
  Sh("mkfifo ~/replies");
  const Fd unread = Must(Open(home / "replies", O_RDWR));
  Subprocess command = CordonCommand({"mcp", "-p", "exec"});
  command.argv.insert(command.argv.begin(), {"sh", "-c", "exec \"$@\" >~/replies", "-"});
  Session session(command);
  session.Send(
      StartScript(1, "exec", "a", "git commit -qm half --allow-empty; touch ready; sleep 600"));
  ASSERT_TRUE(Eventually([&] { return exists(PlaceOf("a") / "ready"); }));
  for (int id = 2; id < 100; ++id) session.Send(Request(id, "tools/list"));
  session.CloseInput();
  EXPECT_TRUE(Eventually([&] { return Sh("git log -1 --format=%s cordon/a") == "half"; }));
}

TEST_F(Mcp, AnswersEveryWaitAndLeavesAsksToAPerson) {
  const Path asking = scratch / "asking.toml";
  Put(asking, "[ask]\nmode = 'wait'\n[policy]\ndefault = 'ask'");
  Session session(CordonCommand({"mcp", "-p", asking}));
  session.Ask(StartScript(1, "asking", "a", R"(git commit -qm half --allow-empty
    echo '{"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "make"}}' |
      $CORDON_HOOK claude)"));
  ASSERT_TRUE(Eventually([&] { return !Cordon({"asks", "--json"}).out.empty(); }));
  EXPECT_EQ(
      session.Ask(ToolCall(2, "worker_result", {{"worker", "a"}}))["structuredContent"]["state"],
      "asking");

  session.Send(ToolCall(3, "wait_worker", {{"worker", "a"}}));
  session.Send(ToolCall(4, "wait_worker", {{"worker", "a"}}));
  session.Send(
      {{"jsonrpc", "2.0"}, {"method", "notifications/cancelled"}, {"params", {{"requestId", 3}}}});
  const Finished served = session.HangUp();
  EXPECT_EQ(served.exit_code, 0) << served;
  EXPECT_EQ(RepliesIn(served.out).size(), 3);
  EXPECT_EQ(session.ReplyTo(4)["structuredContent"]["state"], "stopped");
  EXPECT_EQ(Sh("git log -1 --format=%s cordon/a"), "half");
  ExpectTreeOf("1");
}

TEST_F(Mcp, WorkersShareOneBudget) {
  const Path metered = scratch / "metered.toml";
  // Each reply has 50 tokens, and so costs five cents.
  Put(metered,
      "[gateway]\nprovider = 'anthropic'\n[[price]]\nmodel = 'm'\ninput = 0\noutput = 1000");
  const std::string spend =
      R"(while curl -fsS "$ANTHROPIC_BASE_URL/v1/messages" -d '{"model": "m", "stream": true, )"
      R"("max_tokens": 50, "messages": [{"content": "hi"}]}'; do :; done; exit 1)";
  Session session(CordonCommand({"mcp", "-p", metered, "--spend", "0.2501"}));
  session.Send(StartScript(1, "metered", "a", spend));
  session.Send(StartScript(2, "metered", "b", spend));
  for (const auto& [id, worker] : {std::pair(3, "a"), std::pair(4, "b")}) {
    EXPECT_EQ(session.Ask(
                  ToolCall(id, "wait_worker", {{"worker", worker}}))["structuredContent"]["cause"],
              "spend_cap");
  }
  EXPECT_EQ(endpoint.requests().size(), 5);
}

// The suite's name makes this a part that runs only where Pi is installed.
using Pi = Mcp;

TEST_F(Pi, AndCodexWorkForClaudeCode) {
  const std::vector<const Driver*> drivers = AllDrivers();
  const auto found = std::ranges::find(drivers, "pi", &Driver::profile);
  ASSERT_NE(found, drivers.end());
  const Driver& pi = **found;
  const auto tool = [](const std::string& name, const Json& input) {
    return model::Call{"mcp__cordon__" + name, input};
  };
  const auto commit = [](const Driver& driver) {
    model::Conversation conversation = OneByOne({driver.shell(
        fmt::format("echo by-{0} >{0}.txt && git add -A && git commit -qm {0}", driver.profile))});
    conversation.trigger = "task-for-" + driver.profile;
    conversation.turns.back().text = "answer-of-" + driver.profile;
    return conversation;
  };
  std::vector<model::Call> plan;
  for (const std::string name : {"codex", "pi"}) {
    plan.push_back(
        tool("start_worker", {{"profile", name}, {"name", name}, {"prompt", "task-for-" + name}}));
  }
  for (const std::string name : {"codex", "pi"}) {
    plan.push_back(tool("wait_worker", {{"worker", name}, {"timeout_seconds", 600}}));
    plan.push_back(tool("worker_diff", {{"worker", name}}));
  }
  endpoint.Follow({OneByOne(plan), commit(kCodexDriver), commit(pi)});

  Put(scratch / "pi.toml", fmt::format("extends = 'pi'\nharness.model = '{}'", pi.model));
  const Json server = {
      {"command", CordonProgram()},
      {"args", {"mcp", "-p", "codex", "-p", scratch / "pi.toml", "--spend", "50"}}};
  environment["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1";
  const Finished claude =
      Outside(fmt::format("claude -p delegate --allowedTools mcp__cordon --mcp-config {}",
                          ShellQuote(Dump({{"mcpServers", {{"cordon", server}}}}))));
  ASSERT_EQ(claude.exit_code, 0) << claude;

  const std::string last = endpoint.requests().back().body;
  for (const std::string name : {"codex", "pi"}) {
    EXPECT_THAT(last, HasSubstr("answer-of-" + name));
    EXPECT_THAT(last, HasSubstr("+by-" + name));
    EXPECT_EQ(Sh(fmt::format("git show cordon/{0}:{0}.txt", name)), "by-" + name);
  }
  ExpectTreeOf("2");
}

}  // namespace
}  // namespace cordon::test
