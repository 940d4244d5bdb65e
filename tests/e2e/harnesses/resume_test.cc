// What Cordon itself does for a follow-up run, seen with a harness that is a shell.

#include <gmock/gmock.h>

#include "e2e/harnesses/fixture/harness_run.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;

class FollowUp : public HarnessRun {
 protected:
  // The prompt is a script, and its $1 the session to resume.
  Finished Script(const std::string& script, const Words& options = {},
                  std::string_view toml = "") {
    Words arguments = {"run", "-p", profile, "-p", SaveProfile(toml), script};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return Cordon(arguments);
  }

  std::string Refusal(const Words& options, std::string_view toml = "") {
    const Finished run = Script("true", options, toml);
    EXPECT_EQ(run.exit_code, 125) << run;
    return run.err;
  }

  const Words resume = {"--resume", "last"};
  const std::string profile = SaveProfile(R"toml(
    gateway.provider = "openai"
    price = [{ model = "*", input = 0, output = 5000 }]

    [harness]
    name = "shell"
    program = "sh"
    arguments = ["-s", "--"]
    input = """
      echo '{"event": "start", "session_id": "one"}' | $CORDON_HOOK shell
      call() { echo '{"tool_name": "nop"}' | $CORDON_HOOK shell; }
      spend() { curl -s -o /dev/null -d '{"model": "m", "messages": []}' {{gateway}}/v1/chat/completions; }
      mkdir -p ~/chats; cd ~/chats; echo line >> main.log
      {{prompt}}
    """
    conversation = ["~/chats/*.log"]
    with.resume.arguments = ["{{session}}"]
    hook.events = [{ is = "start", when.event = "start" }, { is = "call", when = {} }]
    hook.tools.nop.action = "other")toml");
};

TEST_F(FollowUp, GetsOnlyTheRegularFilesThatTheProfileNames) {
  const Finished first = Script(R"(printf 'a\0\377' > binary.log; echo x | tee other ~/.bashrc
    ln -s /etc/passwd link.log; mkfifo pipe.log; mkdir directory.log)");
  ASSERT_EQ(first.exit_code, 0) << first;
  EXPECT_EQ(Script("echo $1 * $(od -An -tx1 binary.log); cat ~/.bashrc main.log", resume).out,
            "one binary.log main.log 61 00 ff\nline\nline\n");
  EXPECT_EQ(Script("wc -l < main.log", resume).out, "3\n");
  EXPECT_EQ(Script("wc -l < main.log").out, "1\n");
}

TEST_F(FollowUp, InheritsPolicyStateAndReplaysWithIt) {
  const std::string_view limit = "limits.tool_calls = 3";
  ASSERT_EQ(Script("call; call", {}, limit).exit_code, 0);
  ASSERT_EQ(Script("call", resume, limit).exit_code, 0);
  EXPECT_EQ(Script("call; sleep 600", resume, limit).exit_code, 123);
  EXPECT_EQ(RunEnded()["cause"]["code"], "tool_call_limit");
  EXPECT_EQ(Cordon({"replay", "last"}).exit_code, 0);
}

TEST_F(FollowUp, InheritsTheSpendOfEveryRunBeforeIt) {
  const std::string_view cap = "limits.spend_usd = 0.5";
  ASSERT_EQ(Script("spend", {}, cap).exit_code, 0);
  EXPECT_EQ(Script("spend; spend; sleep 600", resume, cap).exit_code, 123);
  EXPECT_NEAR(RunEnded()["spend_usd"], 0.25, 1e-9);
  EXPECT_THAT(Refusal(resume, cap), HasSubstr("has spent $0.5 of a cap of $0.5"));
  EXPECT_EQ(Script("spend", {"--resume", "last", "--spend", "1"}, cap).exit_code, 0);
}

TEST_F(FollowUp, IsRefusedWithItsReason) {
  Inside("true");
  EXPECT_THAT(Refusal(resume), HasSubstr("kept no conversation"));
  Script("true", {}, "gateway.record = false");
  EXPECT_THAT(Refusal(resume), HasSubstr("kept no conversation"));
  EXPECT_EQ(Script("truncate -s 1T main.log").exit_code, 0);
  EXPECT_THAT(Refusal(resume), HasSubstr("larger than 64"));
  Script("seq -f %g.log 1001 | xargs touch");
  EXPECT_THAT(Refusal(resume), HasSubstr("more than 1000 files"));

  Script("true");
  EXPECT_THAT(Refusal({"--resume", ""}), HasSubstr("run"));
  EXPECT_THAT(Cordon({"run", "-p", "claude", "--resume", "last", "go"}).err,
              HasSubstr("with shell, not claude"));
  EXPECT_THAT(Refusal({"--resume", "last", "-C", "src"}), HasSubstr("another directory"));
  EXPECT_THAT(Refusal({"--resume", "last", "--new-worktree", "new"}), HasSubstr("--new-worktree"));
  EXPECT_EQ(Sh("git branch --list new"), "");
  const std::string plain = SaveProfile("harness = { name = 'plain', program = 'true' }");
  EXPECT_THAT(Cordon({"run", "-p", plain, "--resume", "last", "go"}).err,
              HasSubstr("plain cannot resume"));
  Put(LastJournal().parent_path() / "conversation", "other");
  EXPECT_THAT(Refusal(resume), HasSubstr("has changed"));
}

}  // namespace
}  // namespace cordon::test
