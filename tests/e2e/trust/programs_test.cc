#include <string>

#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "support/workspace.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

// A worker leaves programs in a directory that is first on the user's PATH. Each marks a file that
// no sandbox shows.
class PlantedPrograms : public Workspace {
 protected:
  PlantedPrograms() { Put(tools / "keep", ""); }

  void Plant(const Path& directory, const std::string& name, const Words& options = {}) {
    const std::string program =
        fmt::format("#!/bin/sh\ntouch {} 2>/dev/null\necho 9.0.0 http://example.test\n", mark);
    cwd = checkout;
    const Finished planted =
        Inside(fmt::format("mkdir -p {0} && printf %s {1} >{0}/{2} && chmod +x {0}/{2}", directory,
                           ShellQuote(program), name),
               options);
    ASSERT_EQ(planted.exit_code, 0) << planted;
    cwd = worktree;
    environment["PATH"] = fmt::format("{}:{}:/usr/bin:/bin", directory, tools);
  }

  // The control is the user's shell, which does run it.
  void ExpectOnlyTheShellRuns(const std::string& name) const {
    EXPECT_FALSE(std::filesystem::exists(mark));
    Sh(name);
    EXPECT_TRUE(std::filesystem::exists(mark));
  }

  void Install(const std::string& name, const std::string& script) const {
    Put(tools / name, "#!/bin/sh\n" + script + "\n", 0755);
  }

  Path mark = home / "ran";
  Path tools = scratch / "tools";
  Path venv = checkout / ".venv/bin";
};

constexpr std::string_view kRegistry = "[[network.registry]]\nname = 'r'\ncommand = ['tool']\n";
constexpr std::string_view kDeploy =
    R"({"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":"deploy"}})";

TEST_F(PlantedPrograms, TheMainCheckoutsGitLandsNothingAndMakesNoWorktree) {
  Plant(venv, "git");
  for (const Words& options : {Words(), Words{"--new-worktree", "other"}}) {
    const Finished finished = Inside("/usr/bin/git commit -q --allow-empty -m mine", options);
    EXPECT_EQ(finished.exit_code, 0) << finished;
  }
  EXPECT_EQ(Sh("/usr/bin/git show -s --format=%s work other"), "mine\nmine");
  ExpectOnlyTheShellRuns("git");
}

TEST_F(PlantedPrograms, NorDoesAnyOtherGitThatComesBeforeTheSystems) {
  Plant(venv, "git");
  // To a run in another repository, this is an ordinary directory.
  Sh("/usr/bin/git clone -q . ../unrelated");
  cwd = home / "unrelated";
  EXPECT_EQ(Inside("/usr/bin/git commit -q --allow-empty -m mine").exit_code, 0);
  EXPECT_EQ(Sh("/usr/bin/git log -1 --format=%s"), "mine");
  ExpectOnlyTheShellRuns("git");
}

TEST_F(PlantedPrograms, ARegistrysCommandAndItsChildrenPassOverAWriteGrant) {
  Put(home / "granted/keep", "");
  const Words profile = {
      "-p", SaveProfile(fmt::format("[filesystem]\nwrite = ['~/granted']\n{}", kRegistry))};
  Install("tool", "cat /dev/null; echo http://example.test");
  environment["PATH"] = fmt::format("{}:/usr/bin:/bin", tools);
  for (const char* name : {"tool", "cat"}) Plant(home / "granted", name, profile);
  const Finished finished = Inside("true", profile);
  EXPECT_EQ(finished.exit_code, 0) << finished;
  ExpectOnlyTheShellRuns("tool");
}

TEST_F(PlantedPrograms, AnEngineIsRefusedAlsoBehindALink) {
  Plant(venv, "tool");
  std::filesystem::create_symlink(venv / "tool", tools / "tool");
  const Words profile = {"-p", SaveProfile("[[engine]]\ntype = 'command'\ncommand = ['tool']")};
  EXPECT_THAT(Inside("true", profile).err, HasSubstr("tool is not on PATH outside"));
  EXPECT_THAT(Cordon({"guard", "claude", profile[0], profile[1]}, kDeploy).err,
              HasSubstr("tool is not on PATH outside"));
  ExpectOnlyTheShellRuns("tool");
}

TEST_F(PlantedPrograms, TheNotifyCommandAndItsChildrenAreTheUsersOwn) {
  for (const char* name : {"tool", "cat"}) Plant(venv, name);
  Install("tool", fmt::format("cat >/dev/null; {} approve $CORDON_ASK_ID", CordonProgram()));
  const std::string profile = SaveProfile(
      "[ask]\nmode = 'wait'\ntimeout = '1m'\nnotify = ['tool']\n"
      "[[rule]]\nverdict = 'ask'\ncommand = 'deploy'\nreason = 'Look first.'");
  const Finished run = Inside(
      fmt::format("printf %s {} | $CORDON_HOOK claude", ShellQuote(kDeploy)), {"-p", profile});
  EXPECT_EQ(run.exit_code, 0) << run;
  const Finished guarded = Cordon({"guard", "claude", "-p", profile}, kDeploy);
  EXPECT_EQ(guarded.exit_code, 0) << guarded;
  ExpectOnlyTheShellRuns("tool");
}

TEST_F(PlantedPrograms, AHarnessIsNotAskedItsVersion) {
  Plant(venv, "claude");
  environment["ANTHROPIC_API_KEY"] = "made-up-key-for-a-test";
  const std::string profile =
      SaveProfile("extends = 'claude'\n[filesystem]\nread = ['~/project/.venv']");
  const Words dry_run = {"run", "-p", profile, "--dry-run", "task"};
  EXPECT_THAT(Cordon(dry_run).err, HasSubstr("cannot tell the version"));

  Put(venv / "package.json", R"({"name":"@anthropic-ai/claude-code","version":"9.0.0"})");
  const Finished planned = Cordon(dry_run);
  EXPECT_EQ(planned.exit_code, 0) << planned;
  ExpectOnlyTheShellRuns("claude");
}

TEST_F(PlantedPrograms, TheWorktreesProgramIsNotTakenForTheHarness) {
  Plant(venv, "claude");
  Put(venv / "package.json", R"({"name":"@anthropic-ai/claude-code","version":"9.0.0"})");
  Install("claude", "echo 9.0.0");
  environment["ANTHROPIC_API_KEY"] = "made-up-key-for-a-test";
  cwd = checkout;
  const Finished planned = Cordon({"run", "-p", "claude", "--dry-run", "task"});
  EXPECT_THAT(planned.out, HasSubstr((tools / "claude").native())) << planned;
  EXPECT_THAT(planned.out, testing::Not(HasSubstr((venv / "claude").native())));
  ExpectOnlyTheShellRuns("claude");
}

using OwnProgram = Workspace;

TEST_F(OwnProgram, MayBeRebuiltByTheRunThatItSupervises) {
  Sh(fmt::format("cp {} cordon", CordonProgram()));
  Subprocess command = CordonCommand(
      {"exec", "-p", SaveProfile("[[rule]]\nverdict = 'deny'\ncommand = 'deploy'\nreason = 'No.'"),
       "--", "sh", "-c",
       fmt::format("true >cordon || echo busy; rm cordon; printf '#!/bin/sh\\necho new' >cordon; "
                   "chmod +x cordon; printf %s {} | $CORDON_HOOK claude; echo hook $?; "
                   "git commit -q --allow-empty -m mine",
                   ShellQuote(kDeploy))});
  command.argv.front() = worktree / "cordon";
  const Finished finished = Must(RunSubprocess(command));
  EXPECT_THAT(finished.out, HasSubstr("busy")) << finished;
  EXPECT_THAT(finished.out, HasSubstr("hook 2")) << finished;
  EXPECT_EQ(Records("decision").front()["verdict"], "deny");
  EXPECT_EQ(Sh("git log -1 --format=%s"), "mine");
  EXPECT_EQ(Cordon({"verify", "last"}).exit_code, 0);
  EXPECT_EQ(Sh("./cordon"), "new");
}

}  // namespace
}  // namespace cordon::test
