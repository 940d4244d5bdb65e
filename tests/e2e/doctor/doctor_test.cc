#include <seccomp.h>

#include <map>
#include <memory>

#include <gmock/gmock.h>

#include "cordon/base/text.h"
#include "support/workspace.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

// By "topic name", as "state: detail".
std::map<std::string, std::string> FindingsIn(const Finished& finished) {
  std::map<std::string, std::string> findings;
  for (const std::string_view line : Split(Trim(finished.out), '\n')) {
    const Json finding = Must(ParseJson(line));
    findings[fmt::format("{} {}", StringMember(finding, "topic"), StringMember(finding, "name"))] =
        fmt::format("{}: {}", StringMember(finding, "state"), StringMember(finding, "detail"));
  }
  return findings;
}

class Doctor : public Workspace {
 protected:
  // As in a container whose seccomp profile refuses one call.
  Finished Without(int call, const Words& arguments) const {
    const std::unique_ptr<void, void (*)(void*)> filter(::seccomp_init(SCMP_ACT_ALLOW),
                                                        ::seccomp_release);
    EXPECT_EQ(::seccomp_rule_add(filter.get(), SCMP_ACT_ERRNO(EPERM), call, 0), 0);
    Subprocess command = CordonCommand(arguments);
    command.before_exec = [&] { return ::seccomp_load(filter.get()) == 0; };
    return Must(RunSubprocess(command));
  }

  void Install(const Path& program, const std::string& script) {
    Put(program, "#!/bin/sh\n" + script + "\n", 0755);
    environment["PATH"] = program.parent_path().native() + ":/usr/bin:/bin";
  }
};

TEST_F(Doctor, TriesEachMechanismAndLeavesNothingBehind) {
  Must(MakeDirectories(scratch / "tmp"));
  environment["TMPDIR"] = scratch / "tmp";
  const Finished finished = Cordon({"doctor", "--json"});
  EXPECT_EQ(finished.exit_code, 0) << finished;
  auto findings = FindingsIn(finished);
  for (const char* name : {"user_namespace", "filesystem", "seccomp", "trial_run", "limits.memory",
                           "filesystem.hide", "network.allow"}) {
    EXPECT_THAT(findings[std::string("namespaces ") + name], StartsWith("ok")) << name;
  }
  EXPECT_THAT(findings["landlock trial_run"], StartsWith("ok"));
  EXPECT_THAT(findings["host git"], StartsWith("ok: git version"));
  EXPECT_TRUE(std::filesystem::is_empty(scratch / "tmp"));
  EXPECT_FALSE(std::filesystem::exists(state / "runs"));
}

TEST_F(Doctor, NamesTheFixWhereNamespacesAreForbidden) {
  const Finished finished = Without(SCMP_SYS(unshare), {"doctor", "--backend", "namespaces"});
  EXPECT_EQ(finished.exit_code, 1) << finished;
  EXPECT_THAT(finished.out, HasSubstr("does not work here"));
  EXPECT_THAT(finished.out, HasSubstr("seccomp profile"));
}

TEST_F(Doctor, LooksPastAFailureThatCanBeWaived) {
  const Finished finished = Without(SCMP_SYS(sethostname), {"doctor", "--json"});
  auto findings = FindingsIn(finished);
  EXPECT_THAT(findings["namespaces uts_namespace"], StartsWith("failed")) << finished;
  EXPECT_THAT(findings["namespaces uts_namespace"], HasSubstr("waive = [\"uts_namespace\"]"));
  EXPECT_THAT(findings["namespaces trial_run"], StartsWith("ok"));
}

TEST_F(Doctor, ListsHarnessesWithTheirVersions) {
  Install(home / "bin/claude", "echo '99.1.2 (Claude Code)'");
  Install(home / "bin/codex", "echo codex-cli 0.0.1");
  auto findings = FindingsIn(Cordon({"doctor", "--json", "--backend", "namespaces"}));
  EXPECT_EQ(findings["harness claude"], fmt::format("ok: 99.1.2, {}", home / "bin/claude"));
  EXPECT_THAT(findings["harness codex"], StartsWith("failed: codex 0.0.1 is too old"));
}

TEST_F(Doctor, RunsNoHarnessThatAWorkerLeft) {
  Install(worktree / "bin/claude", fmt::format("touch {}; echo 99.0.0", scratch / "ran"));
  Cordon({"doctor", "--backend", "namespaces"});
  EXPECT_FALSE(std::filesystem::exists(scratch / "ran"));
  cwd = scratch.path();
  Cordon({"doctor", "--backend", "namespaces"});
  EXPECT_TRUE(std::filesystem::exists(scratch / "ran"));
}

TEST_F(Doctor, SaysWhenThereIsNowhereToKeepJournals) {
  environment["CORDON_STATE_DIR"] = checkout / "README.md/state";
  const Finished finished = Cordon({"doctor"});
  EXPECT_EQ(finished.exit_code, 1) << finished;
  EXPECT_THAT(finished.out, HasSubstr("CORDON_STATE_DIR"));
}

}  // namespace
}  // namespace cordon::test
