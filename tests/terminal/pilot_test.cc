#include "cordon/harness/pilot.h"

#include <gmock/gmock.h>

#include "harness/profiles.h"

namespace cordon::harness {
namespace {

using namespace std::chrono_literals;  // NOLINT(google-build-using-namespace)
using testing::HasSubstr;

constexpr std::string_view kPlainTerminal = R"(
[harness]
name = "plain"
[harness.hook]
events = [
  { is = "start", when.event = "start" }, { is = "call", when.event = "call" },
  { is = "prompt", when.event = "prompt" }, { is = "result", when.event = "result" },
  { is = "nothing", when.event = "*" },
]
tools.shell = { action = "shell", command = "command" }
tools.edit = { action = "write", write = "path" }
[harness.terminal]
settle = "1s"
patience = "1m"
questions = ["question"]
prompts = [
  { tools = ["shell"], key = "y", screen = 'Run:\n(?P<whole>(?:│.*\n)+)\(y/n\)' },
  { tools = ["edit"], key = "e", screen = 'Edit (?P<end>.*)\?' },
  { tools = ["*"], key = "p", screen = 'Proceed\?' },
  { dialog = "trust", key = "t", screen = 'Trust this folder\?' },
]
endings = [
  { when.event = "done", unless = "agents.*", answer = "text" },
  { when.event = "failed", error = "text" },
  { screen = 'Error: (?P<error>.*)\n>' },
])";

constexpr std::string_view kMakePrompt = "Run:\n│ make all\n(y/n)\n";

class Piloting : public testing::Test {
 protected:
  Piloting() { Hook("start"); }

  void Hook(std::string_view event, Json fields = Json::object()) {
    fields["event"] = event;
    fields.emplace("session_id", "main");
    const HookEvent heard = test::Must(dialect.Parse(Dump(fields)));
    pilot.Hear(heard, Dump(fields), now);
    if (event == "call") pilot.Allow(std::get<policy::Call>(heard.what));
  }

  static Json ShellCall(std::string_view command, std::string_view id = "") {
    return {{"tool_name", "shell"}, {"tool_input", {{"command", command}}}, {"tool_use_id", id}};
  }

  static Json EditCall(std::string_view path, std::string_view id) {
    return {{"tool_name", "edit"}, {"tool_input", {{"path", path}}}, {"tool_use_id", id}};
  }

  // Shows the screens in turn until the pilot intends something, or the time is up.
  Intention Show(const std::vector<std::string_view>& screens, Duration time) {
    for (std::size_t look = 0; look * 100ms < time; ++look) {
      now += 100ms;
      Intention intention = pilot.Look(screens[look % screens.size()], now);
      if (intention.index() == 0) continue;
      pilot.Resume(now);
      return intention;
    }
    return {};
  }

  bool WaitsAt(std::string_view screen, Duration time) { return Show({screen}, time).index() == 0; }
  ScreenPrompt PromptAt(std::string_view screen) { return std::get<1>(Show({screen}, 2min)); }
  Report ReportAt(std::string_view screen) { return std::get<2>(Show({screen}, 2s)); }

  void ExpectDoubt(std::string_view screen, std::string_view why) {
    const ScreenPrompt prompt = PromptAt(screen);
    EXPECT_EQ(prompt.key, "") << screen;
    EXPECT_THAT(prompt.doubt, HasSubstr(why)) << screen;
  }

  profile::Profile profile = test::Must(ProfileOver("exec", kPlainTerminal));
  Dialect dialect = test::Must(Dialect::Find("plain", profile));
  Pilot::Instant now;
  Pilot pilot{profile.harness, now};
};

TEST_F(Piloting, AnswersASettledPromptOfAnAllowedCall) {
  Hook("call", ShellCall("make check", "other"));
  Hook("call", ShellCall("make all", "wanted"));
  const std::string screen = "earlier output\n" + std::string(kMakePrompt);
  EXPECT_TRUE(WaitsAt(screen, 900ms));
  const ScreenPrompt prompt = PromptAt(screen);
  EXPECT_EQ(prompt.call.kind, Kind::kPermissionPrompt);
  EXPECT_EQ(prompt.call.call_id, "wanted");
  EXPECT_EQ(prompt.screen + "\n", kMakePrompt);
  EXPECT_EQ(prompt.key, "y");
  EXPECT_EQ(prompt.attempt, 1);
  EXPECT_EQ(prompt.doubt, "");
  EXPECT_TRUE(pilot.StillShows(kMakePrompt));
  EXPECT_FALSE(pilot.StillShows("Run:\n│ make check\n(y/n)\n"));
}

TEST_F(Piloting, SeesThroughWrappingButNotThroughOtherWords) {
  Hook("call", ShellCall("rm -r /tmp/build\n\techo  'é│'"));
  for (const char* other : {"rm -r /tmp/ build echo 'é '", "rm -r /tmp/build", "echo 'é '", ""}) {
    ExpectDoubt(fmt::format("Run:\n│ {}\n(y/n)\n", other), "no call");
  }
  EXPECT_EQ(PromptAt("Run:\n│ rm -r │\n│ /tmp/bu │\n│ ild\n│    echo  'é│'\n(y/n)\n").key, "y");
}

TEST_F(Piloting, WaitsWhileAPromptIsRedrawnButNotForWhatMovesAboveIt) {
  Hook("call", ShellCall("make all"));
  EXPECT_EQ(Show({kMakePrompt, kMakePrompt, "Run:\n"}, 30s).index(), 0);
  const std::string lit = "● working\n" + std::string(kMakePrompt);
  EXPECT_EQ(std::get<1>(Show({lit, kMakePrompt}, 2s)).key, "y");
}

TEST_F(Piloting, GivesNoKeyToALookAlikeInOutput) {
  Hook("call", ShellCall("make all"));
  ExpectDoubt(std::string(kMakePrompt) + "working\n", "nothing new");
  ExpectDoubt("output: " + std::string(kMakePrompt), "nothing new");
  ExpectDoubt("Trust this folder?\n", "no call");
}

TEST_F(Piloting, GivesNoKeyToACallThatIsRunningOrOver) {
  Hook("call", ShellCall("make all"));
  EXPECT_EQ(PromptAt(kMakePrompt).key, "y");
  EXPECT_TRUE(WaitsAt("running\n", 2s));
  ExpectDoubt(kMakePrompt, "no call");

  Hook("call", ShellCall("make all"));
  Hook("result", ShellCall("make all"));
  ExpectDoubt(kMakePrompt, "no call");
}

TEST_F(Piloting, TriesThreeTimesWithPausesAndThenAsks) {
  Hook("call", ShellCall("make all"));
  for (const int attempt : {1, 2, 3}) {
    EXPECT_EQ(PromptAt(kMakePrompt).attempt, attempt);
    EXPECT_TRUE(WaitsAt("", 300ms));
    EXPECT_TRUE(WaitsAt(kMakePrompt, 9s));
  }
  ExpectDoubt(kMakePrompt, "after 3 keys");
  ExpectDoubt(kMakePrompt, "after 3 keys");
}

TEST_F(Piloting, TellsCallsApartOrAsks) {
  Hook("call", EditCall("/tree/main.c", "first"));
  ExpectDoubt("Edit in.c?\n", "no call");
  Hook("call", EditCall("/tree/lib/main.c", "second"));
  ExpectDoubt("Edit main.c?\n", "several calls");
  Hook("prompt", EditCall("/tree/lib/main.c", ""));
  EXPECT_EQ(PromptAt("Edit main.c?\n").call.call_id, "second");
}

TEST_F(Piloting, JoinsAPromptThatNamesNoCallOnlyToAnAnnouncedOne) {
  Hook("call", ShellCall("sleep 100"));
  ExpectDoubt("Proceed?\n", "no call");
  Hook("prompt", ShellCall("sleep 100"));
  EXPECT_EQ(PromptAt("Proceed?\n").key, "p");
}

TEST_F(Piloting, TypesNothingWhileAPersonIsAsked) {
  Hook("call", ShellCall("make all"));
  EXPECT_EQ(PromptAt(kMakePrompt).key, "y");
  Hook("call", {{"tool_name", "question"}});
  EXPECT_FALSE(pilot.StillShows(kMakePrompt));
  ExpectDoubt(kMakePrompt, "question for a person");
}

TEST_F(Piloting, AnswersADialogBeforeWorkBegins) {
  const ScreenPrompt prompt = PromptAt("Welcome\nTrust this folder?\n");
  EXPECT_EQ(prompt.call.tool, "trust");
  EXPECT_EQ(prompt.key, "t");
}

TEST_F(Piloting, IsPatientWithASpinnerButNotWithABlink) {
  EXPECT_EQ(Show({"1\n", "2\n", "3\n", "4\n", "5\n", "6\n"}, 3min).index(), 0);
  EXPECT_EQ(Show({"Log in _\n", "Log in\n"}, 59s).index(), 0);
  const auto prompt = std::get<1>(Show({"Log in _\n", "Log in\n"}, 2s));
  EXPECT_THAT(prompt.screen, HasSubstr("Log in"));
  EXPECT_EQ(prompt.key, "");
  EXPECT_TRUE(WaitsAt("Log in\n", 59s));
}

TEST_F(Piloting, EndsOnlyOnItsOwnSessionsLastTurn) {
  Hook("start", {{"session_id", "nested"}});
  Hook("done", {{"session_id", "nested"}});
  EXPECT_TRUE(WaitsAt(">\n", 5s));
  Hook("done", {{"agents", {"still running"}}});
  EXPECT_TRUE(WaitsAt(">\n", 5s));
  Hook("done");
  Hook("call", ShellCall("true"));
  EXPECT_TRUE(WaitsAt(">\n", 5s));
  EXPECT_THAT(pilot.LastWord("Crashed\n", 0).error, HasSubstr("Crashed"));

  Hook("done", {{"text", "the answer"}});
  const Report report = ReportAt(">\n");
  EXPECT_TRUE(report.finished);
  EXPECT_EQ(report.answer, "the answer");
  EXPECT_FALSE(pilot.LastWord(">\n", 1).finished);
}

TEST_F(Piloting, ReportsFailureFromAHookOrTheScreen) {
  Hook("failed", {{"text", "out of credit"}});
  EXPECT_EQ(ReportAt(">\n").error, "out of credit");
  Hook("done");
  const Report report = ReportAt("Error: bad request\n>\n");
  EXPECT_FALSE(report.finished);
  EXPECT_EQ(report.error, "bad request");
}

TEST(GeminiTerminal, HasFinishedOnlyIfItsTranscriptEndsInAnAnswer) {
  const profile::Profile profile = test::Must(ProfileOver("gemini-terminal", ""));
  const Dialect dialect = test::Must(Dialect::Find("gemini", profile));
  for (const auto& [last, finished] : std::map<std::string, bool>{
           {R"({"type": "gemini", "content": "Done."})", true},
           {R"({"type": "gemini", "content": "Starting.", "toolCalls": [{"id": "a"}]})", false},
           {R"({"type": "user", "content": "Task"})", false},
           {"null", false}}) {
    const Pilot::Instant now;
    Pilot pilot(profile.harness, now);
    for (const char* event : {"SessionStart", "AfterAgent"}) {
      const std::string payload =
          Dump({{"hook_event_name", event}, {"session_id", "main"}, {"last", Json::parse(last)}});
      pilot.Hear(test::Must(dialect.Parse(payload)), payload, now);
    }
    EXPECT_EQ(pilot.LastWord(">\n", 0).finished, finished) << last;
  }
}

TEST(TerminalTable, RefusesWhatCouldNotWork) {
  for (const auto& [entry, complaint] : std::map<std::string, std::string>{
           {"prompts = [{ dialog = 'a', key = 'y', screen = '(' }]", "not a regular expression"},
           {"prompts = [{ dialog = 'a', key = 'y', screen = '.*' }]", "any screen"},
           {"prompts = [{ key = 'y', screen = 'a' }]", "`tools` or `dialog`"},
           {"prompts = [{ dialog = 'a', screen = 'a' }]", "needs `key`"},
           {"endings = [{ answer = 'a' }]", "`when` or `screen`"},
           {"settle = '2m'", "more `patience`"}}) {
    const auto loaded = ProfileOver("exec", "[harness.terminal]\n" + entry);
    ASSERT_FALSE(loaded) << entry;
    EXPECT_THAT(loaded.error().message, HasSubstr(complaint));
  }
}

}  // namespace
}  // namespace cordon::harness
