// A harness whose model traffic cannot pass the gateway.

#include <map>

#include <gmock/gmock.h>

#include "e2e/harnesses/fixture/harness_run.h"

namespace cordon::test {
namespace {

using Cursor = HarnessRun;

TEST_F(Cursor, HasItsKeyInsideOnTheRecordButNotInIt) {
  endpoint.Follow({OneByOne({kCursorDriver.shell("echo $CURSOR_API_KEY | tee key")})});
  // So that it is a secret only as this harness's key.
  std::erase_if(environment, [](const auto& variable) { return variable.second == kKey; });
  const Finished run = RunHarness(kCursorDriver);
  ASSERT_EQ(run.exit_code, 0) << run;
  EXPECT_EQ(Sh("cat key"), kKey);
  EXPECT_THAT(Records("tool_result"), testing::SizeIs(1));
  EXPECT_EQ(Get(LastJournal()).find(kKey), std::string::npos);

  std::map<std::string, std::string> waived;
  for (Json& control : Records("control")) {
    if (control["state"] == "waived") waived[control["name"]] = control["detail"];
  }
  EXPECT_THAT(waived["model_gateway"], testing::HasSubstr("CURSOR_API_KEY is inside"));
  EXPECT_EQ(waived["spend_cap"], "spend is unmetered");

  for (const Finished& other :
       {Cordon({"run", "-p", "cursor", "--dry-run", "go"}), Inside("env", {"-p", "cursor"})}) {
    EXPECT_EQ(other.exit_code, 0) << other;
    EXPECT_EQ(other.out.find(kKey), std::string::npos);
  }
}

TEST_F(Cursor, IsRefusedWithNoKeyOrWithWhatNeedsTheGateway) {
  const Finished keyless = Cordon({"run", "-p", "cursor", "go"});
  EXPECT_EQ(keyless.exit_code, 125);
  EXPECT_THAT(keyless.err, testing::HasSubstr("set CURSOR_API_KEY"));
  for (const char* toml : {"limits.spend_usd = 5.0", "limits.daily_usd.team = 5.0",
                           "gateway.models = ['a*']", "gateway.provider = 'openai'"}) {
    const Finished run = RunHarness(kCursorDriver, toml);
    EXPECT_EQ(run.exit_code, 125) << toml;
    EXPECT_THAT(run.err, testing::HasSubstr("cursor's cannot")) << toml;
  }
  EXPECT_THAT(endpoint.requests(), testing::IsEmpty());
}

}  // namespace
}  // namespace cordon::test
