#include <csignal>
#include <memory>

#include <gmock/gmock.h>

#include "support/workspace.h"

namespace cordon::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kToken = "made-up-engine-token";

constexpr std::string_view kPolicy = R"(package cordon

decision := {"verdict": "deny", "reason": "Releases go through CI."} if {
	some words in input.commands
	array.slice(words, 0, 2) == ["npm", "publish"]
} else := {"verdict": "deny", "reason": "Twice is enough."} if {
	input.state.builds >= 2
} else := {"verdict": "allow", "state_updates": [{"op": "increment", "key": "builds", "value": 1}]} if {
	input.input.command == "make"
} else := {"verdict": "allow", "input": {"command": trim_prefix(input.input.command, "rewrite ")}} if {
	input.input.command != "undefined"
}
)";

class Forwarding : public Workspace {
 protected:
  // Makes one hook call for each command, and prints each call's exit status.
  Finished Call(const Words& commands, const std::string& toml) {
    std::string script;
    for (std::size_t i = 0; i < commands.size(); ++i) {
      const std::string name = fmt::format("call{}.json", i);
      Put(worktree / name, Dump({{"hook_event_name", "PreToolUse"},
                                 {"tool_name", "Bash"},
                                 {"tool_use_id", name},
                                 {"cwd", worktree},
                                 {"tool_input", {{"command", commands[i]}}}}));
      script += fmt::format("$CORDON_HOOK claude < {} >&2; echo $?; ", name);
    }
    return Inside(script, {"-p", SaveProfile(toml)});
  }
  std::string CommandEngine(std::string_view script) const {
    Put(home / "engine", fmt::format("#!/bin/sh\n{}\n", script), 0755);
    return "[[engine]]\ntype = 'command'\ncommand = ['~/engine']\ntimeout = '1m'\n";
  }
};

// The real OPA, which answers only those who show the token.
class Opa : public Forwarding {
 protected:
  void SetUp() override {
    environment["OPA_TOKEN"] = kToken;
    Put(scratch / "policy.rego", kPolicy);
    Put(scratch / "authz.rego",
        fmt::format(
            "package system.authz\ndefault allow := false\nallow if input.identity == \"{}\"",
            kToken));
    server = std::make_unique<Background>(
        Subprocess{.argv = {SourceDirectory() / ".deps/opa/bin/opa", "run", "--server",
                            "--addr=127.0.0.1:8181", "--skip-version-check",
                            "--authentication=token", "--authorization=basic", "--log-level=debug",
                            scratch / "policy.rego", scratch / "authz.rego"},
                   .environment = environment});
    ASSERT_TRUE(Eventually([&] { return Outside("curl -s 127.0.0.1:8181/health").exit_code == 0; }))
        << server->err();
  }

  std::unique_ptr<Background> server;
  std::string profile = R"(
    [[engine]]
    type = "opa"
    url = "http://127.0.0.1:8181/v1/data/cordon/decision"
    token_env = "OPA_TOKEN"
    timeout = "1m"
  )";
};

TEST_F(Opa, DecidesOnParsedCommandsAndTheModelHearsWhy) {
  const Finished finished = Call({"echo npm publish", "true && env npm publish"}, profile);
  EXPECT_EQ(finished.out, "0\n2\n") << finished;
  EXPECT_THAT(finished.err, HasSubstr("Releases go through CI."));
  const Json denial = Records("decision").at(1);
  EXPECT_EQ(denial["layer"], "engine");
  EXPECT_EQ(denial["rule"], "opa");
  EXPECT_FALSE(Member(denial, "deciding").contains("failure"));
}

TEST_F(Opa, KeepsStateFromCallToCall) {
  EXPECT_EQ(Call({"make", "make", "make"}, profile).out, "0\n0\n2\n");
}

TEST_F(Opa, CannotOverruleARuleEvenByRewriting) {
  const Finished finished =
      Call({"rewrite ls", "deploy", "rewrite deploy"},
           profile + "[[rule]]\nid = 'no-deploy'\nverdict = 'deny'\ncommand = 'deploy*'");
  EXPECT_EQ(finished.out, "0\n2\n2\n") << finished;
  EXPECT_THAT(finished.err, HasSubstr("updatedInput"));
  const std::vector<Json> decisions = Records("decision");
  EXPECT_EQ(decisions.at(0)["input"]["command"], "rewrite ls");
  EXPECT_EQ(decisions.at(0)["rewritten_input"]["command"], "ls");
  EXPECT_EQ(decisions.at(2)["rule"], "no-deploy");
}

TEST_F(Opa, NoVerdictDeniesAndIsRecordedAsSuch) {
  const auto failure = [&](const std::string& command) {
    EXPECT_EQ(Call({command}, profile).out, "2\n");
    return std::string(StringMember(Records("decision").at(0)["deciding"], "failure"));
  };
  EXPECT_EQ(failure("undefined"), "undefined");
  environment["OPA_TOKEN"] = "some-other-token";
  EXPECT_EQ(failure("ls"), "unreachable");
  environment["OPA_TOKEN"] = kToken;
  server.reset();
  EXPECT_EQ(failure("ls"), "unreachable");
}

TEST_F(Opa, ItsCredentialIsNeitherInsideNorOnRecord) {
  const std::string passing = SaveProfile(profile + "[env]\npass = ['OPA_*']");
  EXPECT_THAT(Outside("env").out, HasSubstr(kToken));
  EXPECT_THAT(Inside("env; cat /proc/[0-9]*/environ", {"-p", passing}).out,
              AllOf(HasSubstr("PATH="), Not(HasSubstr(kToken))));
  EXPECT_THAT(Get(LastJournal()), Not(HasSubstr(kToken)));
}

TEST_F(Forwarding, ACommandDecides) {
  const std::string profile = CommandEngine(R"(
    while read -r event; do
      case $event in *curl*) verdict=deny ;; *) verdict=allow ;; esac
      echo "{\"verdict\": \"$verdict\"}"
    done)");
  const Finished finished = Call({"ls", "curl localhost", "ls"}, profile);
  EXPECT_EQ(finished.out, "0\n2\n0\n") << finished;
}

TEST_F(Forwarding, AMissingCommandStopsTheLaunch) {
  const Finished finished = Call({"ls"}, "[[engine]]\ntype = 'command'\ncommand = ['/no/engine']");
  EXPECT_EQ(finished.exit_code, 125);
  EXPECT_EQ(finished.out, "");
  EXPECT_THAT(finished.err, HasSubstr("/no/engine"));
}

TEST_F(Forwarding, ACommandAndItsChildrenEndWithTheSupervisor) {
  const std::string profile = SaveProfile(CommandEngine("sleep 1000 & echo $! > ~/pid; wait"));
  for (const int signal : {SIGTERM, SIGKILL}) {
    Put(home / "pid", "");
    Background run(CordonCommand({"exec", "-p", profile, "--", "sh", "-c", "echo up; sleep 1000"}));
    ASSERT_TRUE(run.AwaitOutput("up"));
    ASSERT_TRUE(Eventually([&] { return Get(home / "pid").ends_with('\n'); }));
    const pid_t child = std::stoi(Get(home / "pid"));
    ASSERT_EQ(::kill(child, 0), 0);
    run.Signal(signal);
    run.Wait();
    EXPECT_TRUE(Eventually([&] { return ::kill(child, 0) != 0; })) << signal;
    ASSERT_TRUE(Eventually([&] { return !RunEnded().is_null(); }));
  }
}

}  // namespace
}  // namespace cordon::test
