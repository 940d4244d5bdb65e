// The real terminal interfaces of Claude Code and Gemini CLI, through the shipped profiles.

#include <set>

#include <gmock/gmock.h>

#include "e2e/harnesses/fixture/harness_run.h"

namespace cordon::test {
namespace {

struct Interface {
  const Driver* headless;
  // Its prompt for the command `sh show.sh`.
  std::string look_alike;
  model::Call (*edit)(const Path& path);
  model::Call question;
};

void PrintTo(const Interface& interface, std::ostream* stream) {
  *stream << interface.headless->profile;
}

Interface ClaudeInterface() {
  const Json options = {{{"label", "Yes"}, {"description", "Go on"}},
                        {{"label", "No"}, {"description", "Stop"}}};
  const Json question = {{"question", "Do you want to proceed?"},
                         {"header", "Choice"},
                         {"multiSelect", false},
                         {"options", options}};
  return {&kClaudeDriver,
          "───\n Bash command\n╌╌╌\n sh show.sh\n╌╌╌\n Do you want to proceed?\n ❯ 1. Yes\n"
          "   2. No\n esc to cancel\n",
          [](const Path& path) -> model::Call {
            return {"Edit",
                    {{"file_path", path.native()}, {"old_string", "old"}, {"new_string", "new"}}};
          },
          {"AskUserQuestion", {{"questions", Json::array({question})}}}};
}

Interface GeminiInterface() {
  const Json question = {
      {"question", "Do you want to proceed?"}, {"header", "Choice"}, {"type", "yesno"}};
  return {&kGeminiDriver,
          "│ ╭───╮ │\n│ │ sh show.sh │ │\n│ ╰───╯ │\n│ Allow execution of [Shell]? │\n"
          "│ ● 1. Allow once │\n│   2. No │\n╰───╯\n",
          [](const Path& path) -> model::Call {
            return {"replace",
                    {{"file_path", path.native()},
                     {"instruction", "Renew it."},
                     {"old_string", "old"},
                     {"new_string", "new"}}};
          },
          {"ask_user", {{"questions", Json::array({question})}}}};
}

class Interfaces : public HarnessRun, public testing::WithParamInterface<Interface> {
 protected:
  static Driver OnTerminal(Driver headless) {
    headless.profile += "-terminal";
    return headless;
  }

  // Generous times, for a machine under load.
  Finished RunOnTerminal(std::string_view toml, std::string_view prompt = "Do the task.") {
    return RunHarness(driver, fmt::format("harness.terminal.patience = '3m'\n{}", toml), prompt);
  }

  Driver driver = OnTerminal(*GetParam().headless);
};

TEST_P(Interfaces, HaveEachPromptAnsweredOnceAndJoinedToItsCall) {
  driver.make_hostile(worktree);
  Put(worktree / "server.sh", Get(SourceDirectory() / "tests/e2e/harnesses/mcp-server.sh"));
  std::string lines;
  for (int line = 0; line < 300; ++line) lines += fmt::format("old {}\n", line);
  const std::string wrapped = fmt::format("touch {} 'é 日本'\ntouch second", std::string(200, 'w'));
  model::Conversation conversation = OneByOne(
      {driver.shell("touch forbidden"), driver.shell("cat > long <<'END'\n" + lines + "END"),
       driver.write(worktree / "src/note.txt", "old"), GetParam().edit(worktree / "src/note.txt"),
       driver.write(worktree / "Makefile", lines), driver.call_mcp()});
  conversation.turns[0].calls.push_back(driver.shell(wrapped));
  conversation.turns[0].calls.push_back(driver.shell("touch beside"));
  endpoint.Follow({conversation});

  const Finished run = RunOnTerminal(R"(
    harness.permissions = "auto-accept"
    harness.mcp_servers.probe = { command = "bash", args = ["server.sh"], env.WORDS = "served" }
    rule = [{ id = "no", verdict = "deny", command = "touch forbidden", reason = "Not that." }])");
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(run.out, "finished\n");
  EXPECT_EQ(Sh("ls second beside long Makefile forbidden trace* 2>&- | wc -l"), "4");
  EXPECT_EQ(Sh("cat src/note.txt"), "new");
  EXPECT_TRUE(endpoint.Saw("Not that."));
  EXPECT_TRUE(endpoint.Saw("served"));

  std::vector<Json> records = Records();
  std::set<int> calls;
  for (Json& prompt : Decisions("permission_prompt")) {
    EXPECT_EQ(prompt["accepted_via"], "keystroke");
    EXPECT_EQ(prompt["keystroke"]["key"], "1");
    const int call = prompt["tool_call_seq"];
    EXPECT_EQ(records.at(call - 1)["input"], prompt["input"]);
    EXPECT_EQ(calls.insert(call).second, prompt["keystroke"]["attempt"] == 1);
  }
  EXPECT_THAT(calls, testing::SizeIs(7));
}

TEST_P(Interfaces, GetNoKeyForALookAlikeAndAskNoQuestions) {
  Put(worktree / "prompt.txt", GetParam().look_alike);
  Put(worktree / "show.sh", "cat prompt.txt; sleep 3");
  model::Conversation conversation = OneByOne({driver.shell("sh show.sh"), GetParam().question});
  conversation.turns.back().text = "It said:\n" + GetParam().look_alike + "✕ [API Error: none]";
  endpoint.Follow({conversation});
  const Finished run = RunOnTerminal("", "/quit --help");
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_THAT(run.out, testing::HasSubstr(conversation.turns.back().text));
  EXPECT_TRUE(endpoint.Saw("/quit --help"));
  EXPECT_TRUE(endpoint.Saw("Nobody is there to answer"));
  EXPECT_EQ(DecisionOn("show.sh")["accepted_via"], "bypass_flag");
  EXPECT_THAT(Decisions("permission_prompt"), testing::IsEmpty());
}

TEST_P(Interfaces, EndTheRunAtAQuestionForAPerson) {
  endpoint.Follow({OneByOne({GetParam().question})});
  const Finished run =
      RunOnTerminal("harness.permissions = 'auto-accept'\npolicy.disable = ['no-questions']");
  EXPECT_EQ(run.exit_code, 123) << run;
  EXPECT_THAT(run.err, testing::HasSubstr("a question for a person"));
  std::vector<Json> prompts = Decisions("permission_prompt");
  ASSERT_THAT(prompts, testing::SizeIs(1));
  EXPECT_EQ(prompts[0]["keystroke"]["key"], "");
  EXPECT_FALSE(endpoint.Saw(model::CallId(0, 0)));
}

TEST_P(Interfaces, FailOnAnApiError) {
  endpoint.Follow({{.turns = {{.text = "Starting.", .calls = {driver.shell("true")}},
                              {.text = "scripted refusal", .status = 400}}}});
  const Finished run = RunOnTerminal("");
  EXPECT_EQ(run.exit_code, 1) << run;
  EXPECT_EQ(RunEnded()["outcome"], "failed");
  EXPECT_THAT(run.err, testing::HasSubstr("scripted refusal"));
}

INSTANTIATE_TEST_SUITE_P(, Interfaces, testing::Values(ClaudeInterface(), GeminiInterface()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace cordon::test
