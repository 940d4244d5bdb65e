// The shipped systemd units. No systemd runs here, so the test starts the service's command itself.
#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "e2e/harnesses/fixture/harness_run.h"

namespace cordon::test {
namespace {

class Schedule : public HarnessRun {
 protected:
  // A setting of the service, with its specifiers as they are for cordon@nightly.
  std::string Setting(const std::string& key) const {
    return Sh(fmt::format("sed -n 's|%E|{}|g; s|%i|nightly|g; s|^{}=||p' {}/cordon@.service",
                          home / ".config", key, units));
  }

  Finished Fire(const std::string& id) const {
    return Outside(fmt::format("set -a; . {}; INVOCATION_ID={}; {} <{}", Setting("EnvironmentFile"),
                               id, Setting("ExecStart"),
                               Setting("StandardInput").substr(std::string("file:").size())));
  }

  const Path units = SourceDirectory() / "packaging/systemd";
};

TEST_F(Schedule, SystemdFindsNoFaultInTheUnits) {
  Sh(fmt::format("cp {}/cordon@.* .", units));
  const std::string verify =
      "XDG_RUNTIME_DIR=$HOME systemd-analyze --user verify ./cordon@nightly.service "
      "./cordon@nightly.timer 2>&1";
  const Finished clean = Outside(verify);
  EXPECT_EQ(clean.exit_code, 0) << clean;
  EXPECT_THAT(clean.out, testing::Not(testing::HasSubstr("cordon@")));
  Sh("sed -i s/^Delegate/Delegat/ cordon@.service");
  EXPECT_THAT(Outside(verify).out, testing::HasSubstr("cordon@"));
}

TEST_F(Schedule, EachFiringHasItsOwnBranchCapAndModeAndAllShareTheDaysBudget) {
  const Path schedules = home / ".config/cordon/schedules";
  Sh(fmt::format("install -Dm600 -t {} {}/schedules/nightly.*", schedules, units));
  Put(schedules / "nightly.env",
      fmt::format("{}REPOSITORY={}\nPATH={}:{}\nANTHROPIC_API_KEY={}\n",
                  Get(schedules / "nightly.env"), checkout, CordonProgram().parent_path(),
                  environment["PATH"], kKey));
  endpoint.Follow({OneByOne({kClaudeDriver.shell("git commit -q --allow-empty -m mended")})});
  const Finished first = Fire("1");
  ASSERT_EQ(first.exit_code, 0) << first;
  EXPECT_EQ(Sh("git log -1 --format=%s scheduled/nightly-1"), "mended");
  EXPECT_FALSE(Decisions("permission_prompt").empty());
  EXPECT_THAT(Get(LastJournal()),
              testing::HasSubstr(R"($5, the daily budget \"scheduled\" of $20)"));

  Sh(fmt::format("sed -i 's/= 20.0/= {}/' {}", Dump(RunEnded()["spend_usd"]),
                 schedules / "nightly.toml"));
  EXPECT_EQ(Fire("2").exit_code, 123);
  EXPECT_EQ(RunEnded()["cause"]["code"], "spend_cap");
}

}  // namespace
}  // namespace cordon::test
