#include "cordon/harness/launch.h"

#include <gmock/gmock.h>

#include "profiles.h"

namespace cordon::harness {
namespace {

using test::ErrorOf;
using test::Must;
using test::Put;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

class PlanLaunchTest : public testing::Test {
 public:
  PlanLaunchTest() {
    Put(worktree / "README.md", "");
    for (const char* name : {"claude", "codex", "gemini"}) Install(name, "echo 'tool 9.0.0 (x)'");
  }

 protected:
  void Install(const Path& name, const std::string& script) const {
    Put(scratch / "bin" / name, "#!/bin/sh\n" + script + "\n", 0755);
  }

  Result<Launch> Plan(const std::string& shipped, std::string_view toml = "") const {
    return PlanLaunch(CORDON_TRY(ProfileOver(shipped, toml)), request);
  }

  static std::string FileOf(const Launch& launch, const Path& path) {
    const auto found = std::ranges::find(launch.files, path, &GeneratedFile::path);
    return found == launch.files.end() ? "(absent)" : found->content;
  }

  std::vector<std::string> LinkedFiles() const {
    std::vector<std::string> files;
    for (const GeneratedLink& link : Must(Plan("claude")).links) {
      files.push_back(link.destination.lexically_relative(worktree));
    }
    return files;
  }

  test::TempDirectory scratch;
  Path worktree = scratch / "tree \"é\"";
  Path home = scratch / "home";
  LaunchRequest request{.prompt = "--help",
                        .host_environment = {{"PATH", scratch / "bin"}, {"HOME", home}},
                        .untrusted = {worktree},
                        .worktree = worktree,
                        .cwd = worktree,
                        .home = "/inside",
                        .hook = "/run/the hook",
                        .hook_timeout = std::chrono::milliseconds(90'500),
                        .gateway_url = "http://127.0.0.1:9",
                        .placeholder_key = "placeholder"};
};

TEST_F(PlanLaunchTest, RegistersABlockingHookAndSendsThePromptAsInput) {
  const Launch launch = Must(Plan("claude"));
  EXPECT_EQ(launch.argv.front(), scratch / "bin/claude");
  EXPECT_THAT(launch.argv, Not(Contains("--help")));
  EXPECT_EQ(launch.input, "--help");
  EXPECT_EQ(launch.environment.at("ANTHROPIC_API_KEY"), "placeholder");
  Json settings = Json::parse(FileOf(launch, "/etc/claude-code/managed-settings.json"));
  EXPECT_EQ(settings["hooks"]["PreToolUse"][0]["hooks"][0],
            Json::parse(R"({"type": "command", "command": "/run/the hook", "args": ["claude"],
                            "timeout": 91, "onFailure": "block"})"));
}

TEST_F(PlanLaunchTest, PassesTheBypassFlagInThatModeOnly) {
  for (const char* shipped : {"claude", "codex"}) {
    const auto bypasses = Contains(testing::StartsWith("--dangerously"));
    EXPECT_THAT(Must(Plan(shipped)).argv, bypasses);
    EXPECT_THAT(Must(Plan(shipped, "harness.permissions = 'auto-accept'")).argv, Not(bypasses));
    EXPECT_THAT(Must(Plan(shipped, "harness.permissions = 'native'")).argv, Not(bypasses));
  }
}

TEST_F(PlanLaunchTest, QuotesValuesForTheFilesTheyGoInto) {
  const Launch launch =
      Must(Plan("codex", "harness = {permissions = 'native', model = '{{key}}'}"));
  const std::string config = FileOf(launch, "/etc/codex/config.toml");
  EXPECT_THAT(config, HasSubstr(R"(tree \"é\"" = {"trust_level" = "untrusted"})"));
  EXPECT_THAT(config, HasSubstr(R"("model" = "{{key}}")"));
  EXPECT_THAT(FileOf(launch, "/etc/codex/requirements.toml"), HasSubstr("'/run/the hook' codex"));
}

TEST_F(PlanLaunchTest, PassesOnlyListedArguments) {
  using Words = std::vector<std::string>;
  request.extra_arguments = {"--max-turns", "3", "--verbose", "--append-system-prompt=- a"};
  EXPECT_EQ(Must(Plan("claude")).argv.back(), "--append-system-prompt=- a");
  for (const Words& words : {Words{"--bare"},
                             {"--permission-mode=plan"},
                             {"--settings", "{}"},
                             {"--dangerously-skip-permissions"},
                             {"--allowedTools", "Bash"},
                             {"--tools", "--bare"},
                             {"--model"},
                             {"--"},
                             {"mcp"}}) {
    request.extra_arguments = words;
    EXPECT_THAT(ErrorOf(Plan("claude")), HasSubstr("`" + words.front()));
  }
  request.extra_arguments = {"-c", "model_reasoning_effort=high"};
  EXPECT_TRUE(Plan("codex"));
  for (const Words& words : {Words{"-c", "features.hooks=false"},
                             {"-cmodel_provider=x"},
                             {"--config=approval_policy=never"},
                             {"-s", "read-only"},
                             {"--yolo"}}) {
    request.extra_arguments = words;
    EXPECT_THAT(ErrorOf(Plan("codex")), HasSubstr("is not passed to codex"));
  }
  request.extra_arguments = {"--brief"};
  EXPECT_TRUE(Plan("claude", "harness.flags = ['--brief']"));
}

TEST_F(PlanLaunchTest, RefusesAMissingOrOldHarnessWithTheFix) {
  EXPECT_THAT(ErrorOf(Plan("claude", "harness.program = 'absent'")),
              HasSubstr("npm install -g @anthropic-ai/claude-code"));
  Install("claude", "echo '2.1.30 (Claude Code)'");
  EXPECT_THAT(ErrorOf(Plan("claude")), HasSubstr("2.1.30 is too old"));
  Install("claude", "echo unknown");
  EXPECT_THAT(ErrorOf(Plan("claude")), HasSubstr("cannot tell the version"));
  Install("claude", "echo 2.10.0");
  EXPECT_EQ(Must(Plan("claude")).version, "2.10.0");
}

TEST_F(PlanLaunchTest, StartsNoProgramThatItNeedNotOrMustNot) {
  const Path trace = scratch / "ran";
  const std::string script = fmt::format("#!/bin/sh\n: > '{}'; echo 9.9.9\n", trace);
  Put(scratch / "package/bin/claude", script, 0755);
  Put(scratch / "package/package.json",
      R"({"name":"@anthropic-ai/claude-code","version":"3.0.1"})");
  request.host_environment["PATH"] = scratch / "package/bin";
  EXPECT_EQ(Must(Plan("claude")).version, "3.0.1");

  Put(worktree / "bin/claude", script, 0755);
  request.host_environment["PATH"] = worktree / "bin";
  EXPECT_FALSE(Plan("claude"));
  EXPECT_FALSE(std::filesystem::exists(trace));
}

TEST_F(PlanLaunchTest, RefusesWhatAHarnessDoesNotHave) {
  const std::string mine = "[harness]\nname = 'mine'\nprogram = 'codex'\n";
  EXPECT_THAT(ErrorOf(Plan("exec")), HasSubstr("names no harness"));
  EXPECT_THAT(ErrorOf(Plan("exec", mine + "permissions = 'native'")), HasSubstr("no \"native\""));
  EXPECT_THAT(ErrorOf(Plan("exec", mine + "mcp_servers.a.command = 'x'")), HasSubstr("no MCP"));
  EXPECT_THAT(ErrorOf(Plan("exec", mine + "skills = ['x']")), HasSubstr("no skills"));
  EXPECT_THAT(ErrorOf(Plan("exec", mine + "input = '{{model}}'")), HasSubstr("--model"));
  EXPECT_THAT(ErrorOf(Plan("exec", mine + "input = '{{promt}}'")), HasSubstr("{{promt}}"));
  EXPECT_THAT(ErrorOf(Plan("claude", "harness.skills = ['/absent']")), HasSubstr("not exist"));
  request.prompt.assign(200'000, 'x');
  EXPECT_THAT(ErrorOf(Plan("exec", mine + "arguments = ['{{prompt}}']")), HasSubstr("128 KiB"));
  request.prompt = " \n";
  EXPECT_THAT(ErrorOf(Plan("claude")), HasSubstr("prompt is empty"));
}

TEST_F(PlanLaunchTest, LinksTheRepositorysInstructionsNearestFirst) {
  for (const char* file : {"CLAUDE.md", "AGENTS.md", "a/b/CLAUDE.md", "z/AGENTS.md",
                           "node_modules/p/CLAUDE.md", ".claude/skills/s/SKILL.md"}) {
    Put(worktree / file, "text");
  }
  Put(worktree / "big/CLAUDE.md", std::string(70'000, 'x'));
  EXPECT_THAT(LinkedFiles(),
              ElementsAre("CLAUDE.md", "z/AGENTS.md", "a/b/CLAUDE.md", ".claude/skills/s"));
  request.cwd = worktree / "big";
  EXPECT_THAT(LinkedFiles(), ElementsAre("CLAUDE.md", "big/CLAUDE.md", ".claude/skills/s"));
}

TEST_F(PlanLaunchTest, FollowsNoLinkOfTheWorktrees) {
  Put(scratch / "private/CLAUDE.md", "");
  Put(scratch / "private/skills/s/SKILL.md", "");
  for (const char* name : {"sub", ".claude"}) {
    std::filesystem::create_symlink(scratch / "private", worktree / name);
  }
  EXPECT_THAT(LinkedFiles(), testing::IsEmpty());

  std::filesystem::create_directories(home / ".claude/skills");
  std::filesystem::create_symlink(worktree / "sub", home / ".claude/skills/mine");
  std::filesystem::create_symlink(worktree / "sub", home / ".claude/rules");
  EXPECT_THAT(Must(Plan("claude", "harness.skills = ['sub']")).shared, testing::IsEmpty());
}

TEST_F(PlanLaunchTest, SharesTheUsersInstructionsAndNothingElse) {
  for (const char* file :
       {"CLAUDE.md", "skills/s/SKILL.md", "settings.json", ".credentials.json"}) {
    Put(scratch / "moved" / file, "");
  }
  std::filesystem::create_symlink("../moved", scratch / "bin/link");
  request.host_environment["CLAUDE_CONFIG_DIR"] = scratch / "bin/link";
  std::vector<std::string> targets;
  for (const SharedPath& path : Must(Plan("claude")).shared) targets.push_back(path.target);
  EXPECT_THAT(targets,
              UnorderedElementsAre("/inside/.claude/CLAUDE.md", "/inside/.claude/skills/s"));
}

TEST_F(PlanLaunchTest, MasksWhatExistsOnTheWayToTheStartingDirectory) {
  for (const char* directory : {".gemini", "a/shared", "other/.gemini", "a/b/c"}) {
    Put(worktree / directory / "settings.json", "");
  }
  std::filesystem::create_symlink("../shared", worktree / "a/b/.gemini");
  request.cwd = worktree / "a/b/c";
  EXPECT_THAT(Must(Plan("gemini")).masked, ElementsAre(".gemini", "a/shared"));
}

TEST_F(PlanLaunchTest, RefusesALinkThatNoMaskCanFollow) {
  for (const char* destination : {"/proc/self/cwd", "..", "absent", ".gemini"}) {
    std::filesystem::remove(worktree / ".gemini");
    std::filesystem::create_symlink(destination, worktree / ".gemini");
    EXPECT_THAT(ErrorOf(Plan("gemini")), HasSubstr("remove the link")) << destination;
  }
}

TEST_F(PlanLaunchTest, ShowsSkillsFromUnderAMaskUnlessTheyMayHoldHiddenFiles) {
  Put(worktree / ".gemini/skills/one/SKILL.md", "");
  const auto shown = [this](std::string_view hidden) {
    return Must(Plan("gemini", fmt::format("filesystem.hide = ['{}']", hidden))).shared.size();
  };
  EXPECT_EQ(shown(".env"), 1);
  EXPECT_EQ(shown("**/.env"), 0);
  EXPECT_EQ(shown(".gemini/skills/one/key"), 0);
}

}  // namespace
}  // namespace cordon::harness
