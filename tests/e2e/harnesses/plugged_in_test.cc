// What Copilot CLI, OpenCode and Pi have in common beyond the conformance suite.

#include <gmock/gmock.h>

#include "e2e/harnesses/fixture/harness_run.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

struct PluggedInCase {
  const Driver* driver;
  std::string package;
  Words unsafe_arguments;
  // Sets the harness up to call `cordon guard`, as the manual says, with the plugins in ~/cordon.
  std::string install_guard;

  friend void PrintTo(const PluggedInCase& one, std::ostream* stream) {
    *stream << one.driver->profile;
  }
};

std::vector<PluggedInCase> PluggedInCases() {
  return {{&kCopilotDriver,
           "@github/copilot",
           {"--yolo", "--allow-all", "--allow-all-tools", "--allow-tool=shell", "--trust-folder",
            "--add-dir=.", "--plugin-dir=.", "--additional-mcp-config={}", "--agent=own", "-C",
            "--autopilot", "--prefer-version=1.0.0"},
           R"(mkdir -p ~/.copilot/hooks
          jq '{version: 1, hooks: {preToolUse: [{type: "command", exec: .program, args: .arguments}]}}' \
            ~/cordon/hook.json > ~/.copilot/hooks/cordon.json)"},
          {&kOpencodeDriver,
           "opencode-ai",
           {"--auto", "--yolo", "--dangerously-skip-permissions", "--pure", "--attach=x",
            "--dir=src", "--command=own", "--agent=own"},
           R"(export OPENCODE_CONFIG_CONTENT="{\"plugin\": [\"$HOME/cordon/opencode.mjs\"]}")"},
          {&kPiDriver,
           "@mariozechner/pi-coding-agent",
           {"-e", "--extension=own.js", "--mode=rpc", "--session=own.jsonl", "--provider=own"},
           R"(mkdir -p ~/.pi/agent
          echo '{"extensions": ["~/cordon/pi.mjs"]}' > ~/.pi/agent/settings.json)"}};
}

class PluggedIn : public HarnessRun, public testing::WithParamInterface<PluggedInCase> {
 protected:
  const Driver& driver = *GetParam().driver;
};

TEST_P(PluggedIn, TakesNoArgumentThatChangesTheModeOrUnhooks) {
  for (const std::string& argument : GetParam().unsafe_arguments) {
    const Finished run =
        Cordon({"run", "-p", driver.profile, "--model", "m", "go", "--", argument});
    EXPECT_EQ(run.exit_code, 125) << argument;
    EXPECT_THAT(run.err, HasSubstr("is not passed to " + driver.profile));
  }
}

TEST_P(PluggedIn, IsRefusedWhenTooOld) {
  const Path prefix = home / ".nvm/versions/node/v24.0.0";
  const Path package = prefix / "lib/node_modules" / GetParam().package;
  Put(package / "package.json", Dump({{"name", GetParam().package}, {"version", "0.9.0"}}));
  Put(package / "cli", "#!/bin/sh\n", 0755);
  std::filesystem::create_directories(prefix / "bin");
  std::filesystem::create_symlink(package / "cli", prefix / "bin" / driver.profile);
  environment["PATH"] = fmt::format("{}:{}", prefix / "bin", environment["PATH"]);
  const Finished run = RunHarness(driver);
  EXPECT_EQ(run.exit_code, 125);
  EXPECT_THAT(run.err, HasSubstr("0.9.0 is too old"));
  EXPECT_THAT(run.err, HasSubstr("npm install -g " + GetParam().package));
}

TEST_P(PluggedIn, IsGuardedWithNoSandbox) {
  std::filesystem::copy(SourceDirectory() / "profiles/harnesses/plugins", home / "cordon");
  Put(home / "cordon/hook.json", Dump({{"program", CordonCommand({}).argv.front()},
                                       {"arguments", {"guard", driver.profile}}}));
  endpoint.Follow(
      {OneByOne({driver.shell("touch allowed"), driver.write(worktree / ".envrc", "x")})});
  const Finished run = Outside(GetParam().install_guard + "\n" + driver.uncontained);
  EXPECT_TRUE(InWorktree("allowed")) << run;
  EXPECT_FALSE(InWorktree(".envrc"));
  EXPECT_EQ(DecisionOn("allowed")["harness"], driver.profile);
  EXPECT_EQ(DecisionOn(".envrc")["rule"], "protected-path");
  EXPECT_TRUE(endpoint.Saw(".envrc is protected"));
}

INSTANTIATE_TEST_SUITE_P(, PluggedIn, testing::ValuesIn(PluggedInCases()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace cordon::test
