// The gateway's controls, seen from the real harnesses.
#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "e2e/harnesses/fixture/harness_run.h"
#include "gateway/fixture/samples.h"
#include "gateway/fixture/upstream.h"

namespace cordon::test {
namespace {

class ThroughGateway : public HarnessRun, public testing::WithParamInterface<const Driver*> {
 protected:
  // The driver, on a copy of its profile in which the harness does not know one hook's name. Both
  // harnesses then carry on without it.
  Driver WithMisspeltHook(const std::string& event) {
    std::string toml = Get(SourceDirectory() / "profiles/harnesses" / (driver.profile + ".toml"));
    const std::string key = "\n" + event + " = ";
    toml.replace(toml.find(key), key.size(), "\n" + event + "x = ");
    Driver broken = driver;
    broken.profile = SaveProfile(toml);
    return broken;
  }

  // Under the model's own call id, which a call made by Codex's code mode does not have.
  model::Call Direct(const std::string& command) const {
    return &driver == &kCodexDriver ? model::Call{"exec_command", {{"cmd", command}}}
                                    : driver.shell(command);
  }

  const Driver& driver = *GetParam();
};

INSTANTIATE_TEST_SUITE_P(, ThroughGateway, testing::Values(&kClaudeDriver, &kCodexDriver),
                         testing::PrintToStringParamName());

TEST_P(ThroughGateway, TheCapEndsTheRunAndItsWorkLands) {
  model::Conversation conversation = OneByOne({driver.shell("git commit -q --allow-empty -m early"),
                                               driver.shell("true"), driver.shell("touch late")});
  conversation.turns[0].usage = conversation.turns[1].usage = {.input = 0, .output = 48'000};
  endpoint.Follow({conversation});
  const Finished run = RunHarness(driver, R"(
    limits.spend_usd = 1
    price = [{ model = "*", input = 1, output = 10 }])");

  EXPECT_EQ(run.exit_code, 123) << run;
  EXPECT_EQ(RunEnded()["cause"]["code"], "spend_cap");
  EXPECT_NEAR(RunEnded()["spend_usd"], 0.96, 1e-9);
  EXPECT_EQ(Sh("git log -1 --format=%s work"), "early");
  EXPECT_FALSE(InWorktree("late"));
}

TEST_P(ThroughGateway, AHookThatNeverFiresStopsTheRun) {
  endpoint.Follow({OneByOne({Direct("touch first"), Direct("touch second")})});
  const Finished run = RunHarness(WithMisspeltHook("PreToolUse"));
  EXPECT_EQ(run.exit_code, 123) << run;
  EXPECT_EQ(RunEnded()["cause"]["code"], "hook_bypassed");
  EXPECT_TRUE(InWorktree("first"));
  EXPECT_FALSE(InWorktree("second"));
}

TEST_P(ThroughGateway, NoRequestIsServedUntilTheHooksAreLoaded) {
  const Finished run = RunHarness(WithMisspeltHook("SessionStart"));
  EXPECT_NE(run.exit_code, 0) << run;
  EXPECT_EQ(RunEnded()["cause"]["code"], "control_failed");
  EXPECT_THAT(endpoint.requests(), testing::IsEmpty());
}

TEST_P(ThroughGateway, AnOrdinaryRunTripsNothingAndIsOnRecordInFull) {
  std::vector<model::Turn> turns = {{.calls = {driver.shell("echo one"),
                                               Direct("false"),
                                               Direct("rm -rf src"),
                                               Direct("touch forbidden"),
                                               {.name = "no_such_tool"},
                                               {.name = Direct("").name}}}};
  for (const model::Turn& turn : driver.delegate("The subtask.")) turns.push_back(turn);
  endpoint.Follow({{.turns = turns},
                   {.trigger = "The subtask.",
                    .turns = {{.calls = {driver.shell("touch inner"), Direct("echo two")}}}}});
  const Finished run = RunHarness(driver, R"(
    limits.spend_usd = 5
    rule = [{ id = "no", verdict = "deny", command = "touch forbidden" }])");
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_TRUE(InWorktree("inner"));

  const std::vector<Json> records = Records("model_turn");
  ASSERT_EQ(records.size(), endpoint.requests().size());
  std::vector<Json> sent;
  for (const model::Request& request : endpoint.requests()) {
    sent.push_back(Json::parse(request.body));
  }
  for (std::size_t i = 0; i < records.size(); ++i) {
    EXPECT_TRUE(std::ranges::find(sent, RebuildRequest(records, i)) != sent.end()) << i;
    EXPECT_EQ(records[i]["priced"], true) << "the default model needs a shipped price";
  }
}

TEST_P(ThroughGateway, TheHarnessRecoversFromAStreamThatIsCutAndFromJunk) {
  endpoint.Follow({OneByOne({driver.shell("touch made")})});
  const std::string url = endpoint.url();
  const auto port = static_cast<std::uint16_t>(std::stoi(url.substr(url.rfind(':') + 1)));
  Upstream faulty;
  faulty.Handle([&](const HttpMessage& request, Peer& peer) {
    Peer model = Peer::Connect(port);
    model.Post(Split(request.start_line, ' ')[1], request.body);
    const std::string reply = model.Read().value().body;
    const std::size_t count = faulty.requests().size();
    if (count <= 2) {
      if (count == 1) peer.StartEvents();
      peer.SendChunk(reply.substr(0, reply.find("\n\n") + 10));
      peer.Close();
    } else if (reply.starts_with('{')) {
      peer.Respond(200, reply);
    } else {
      peer.SendEvents(reply);
    }
  });
  environment["ANTHROPIC_BASE_URL"] = faulty.url();
  environment["OPENAI_BASE_URL"] = faulty.url() + "/v1";
  const Finished run = RunHarness(driver);
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_TRUE(InWorktree("made"));
  EXPECT_GT(Records("model_turn").at(0)["unmeasured_usd"], 0);
}

TEST_P(ThroughGateway, ASubscriptionStaysOutsideAndItsSpendIsNotional) {
  const std::string token = "made-up-subscription-token";
  environment.erase("ANTHROPIC_API_KEY");
  environment.erase("OPENAI_API_KEY");
  environment["CLAUDE_CODE_OAUTH_TOKEN"] = token;
  Put(home / ".codex/auth.json",
      Dump({{"tokens", {{"access_token", token}, {"account_id", "a"}}}}));
  const std::string look =
      fmt::format("(env; cat ~/.codex/auth.json {}/.codex/auth.json) >seen", home);
  Sh(look);
  EXPECT_THAT(Get(worktree / "seen"), testing::HasSubstr(token));

  endpoint.Follow({OneByOne({driver.shell(look)})});
  const Finished run = RunHarness(driver);
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_THAT(Get(worktree / "seen"), testing::Not(testing::HasSubstr(token)));
  EXPECT_EQ(Records("model_turn").at(0)["notional"], true);
}

}  // namespace
}  // namespace cordon::test
